// A link starts guarded, with no `href`, so that nothing can open, drag or prefetch it. The server says which are known.

const SAFE_SCHEMES = ['http:', 'https:', 'mailto:', 'tel:'];
const GUARD_ATTRIBUTES = { role: 'button', tabindex: '0', 'aria-haspopup': 'dialog' };
const GUARDED_LINK_SELECTOR = 'a:not([href])';

/** `target` is as the model wrote it. It is resolved once, since the page may navigate later. */
const guardedLinks = new WeakMap<Element, { target: string; url: URL }>();

function enableLink(link: HTMLAnchorElement, url: URL): HTMLAnchorElement {
  for (const name in GUARD_ATTRIBUTES) link.removeAttribute(name);
  link.href = url.href;
  if (url.origin !== location.origin)
    Object.assign(link, { target: '_blank', rel: 'noopener noreferrer', title: url.href });
  return link;
}

/** A path on this page's origin that can't contain another address, and so needs no answer from the server. */
const isPlainSitePath = ({ href, pathname }: URL) =>
  href === location.origin + pathname && /^(\/[\w~-]+)*(\.html?|\/)?$/.test(pathname);

/** Returns a `span` for an unsafe `target`. The URL parser gives the scheme, so no obfuscated "javascript:" passes. */
export function createLink(target: string): HTMLElement {
  const url = target && URL.canParse(target, location.href) && new URL(target, location.href);
  if (!url || !SAFE_SCHEMES.includes(url.protocol)) return document.createElement('span');
  const link = document.createElement('a');
  if (isPlainSitePath(url)) return enableLink(link, url);
  for (const [name, value] of Object.entries(GUARD_ATTRIBUTES)) link.setAttribute(name, value);
  guardedLinks.set(link, { target, url });
  return link;
}

export function enableKnownLinks(root: HTMLElement, knownTargets: string[]): void {
  for (const link of root.querySelectorAll<HTMLAnchorElement>(GUARDED_LINK_SELECTOR)) {
    const { target, url } = guardedLinks.get(link)!;
    if (knownTargets.includes(target)) enableLink(link, url);
  }
}

/** Returns the URL of the guarded link that contains `element`, if there is one. */
export function getGuardedUrl(element: Element): URL | undefined {
  const link = element.closest(GUARDED_LINK_SELECTOR);
  return link ? guardedLinks.get(link)?.url : undefined;
}

/** Opens `url` as a click on an ordinary link would. */
export function openUrl(url: URL): void {
  enableLink(document.createElement('a'), url).click();
}
