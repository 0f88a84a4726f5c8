// Selects the parts of a parsed page that a reader sees as its content.
import type { DomNode } from 'html-to-text';

/** Deeper elements are dropped, because each level costs stack frames. */
const MAX_DEPTH = 300;

const OMITTED_ELEMENT =
  /^(script|style|noscript|template|svg|canvas|iframe|object|audio|video|nav|input|select|textarea|datalist|button)$/;
const OMITTED_ROLE = /^(navigation|banner|contentinfo|complementary|search|menu|menubar)$/;
/** Inside a `SECTION_ELEMENT` these belong to the content. Elsewhere they are the site's layout. */
const LAYOUT_ELEMENT = /^(header|footer|aside)$/;
const SECTION_ELEMENT = /^(main|article|section)$/;
const HEADING_ELEMENT = /^(h[1-6]|dt)$/;
const HIDDEN_STYLE = /(^|;)\s*(display\s*:\s*none|visibility\s*:\s*hidden)/i;
const HIDDEN_CLASS = /(^|\s)(hidden|d-none|is-hidden)(\s|$)/;
/** Such as Tailwind's `md:block` and Bootstrap's `d-md-block`, which show the element on a wide screen. */
const RESPONSIVE_CLASS = /(^|\s)(d-)?(sm|md|lg|xl)[:-](block|inline|flex|grid|table)/;

export interface PageContent {
  title?: DomNode;
  nodes: DomNode[];
  /** Elements below `MAX_DEPTH` were dropped. */
  isTruncated: boolean;
}

function isOmitted({ name = '', attribs }: DomNode): boolean {
  const { role = '', style = '', class: classes = '' } = attribs as Record<string, string | undefined>;
  return (
    OMITTED_ELEMENT.test(name) ||
    OMITTED_ROLE.test(role) ||
    'hidden' in attribs ||
    attribs['aria-hidden'] === 'true' ||
    (name === 'dialog' && !('open' in attribs)) ||
    HIDDEN_STYLE.test(style) ||
    (HIDDEN_CLASS.test(classes) && !RESPONSIVE_CLASS.test(classes))
  );
}

/** Removes scripts, controls, navigation and hidden elements from `root`, and returns `<main>` if there is one. */
export function selectPageContent(root: DomNode): PageContent {
  const content: PageContent = { nodes: [], isTruncated: false };
  let headingCount = 0;

  /** Prunes the children of `node`, and returns whether to keep it. */
  function pruneNode(node: DomNode, depth: number, isInSection: boolean, isInMain: boolean): boolean {
    if (!node.attribs) return node.type === 'text';
    const { name = '' } = node;
    if (isOmitted(node)) return false;
    if (name === 'title') {
      content.title ??= node;
      return false;
    }
    if (depth > MAX_DEPTH) {
      content.isTruncated = true;
      return false;
    }
    // The library looks names up in a plain object, and throws on an inherited one such as `constructor`.
    if (name in Object.prototype) node.name = 'span';
    const isMain = name === 'main' || node.attribs.role === 'main';
    const isSection = isInSection || isMain || SECTION_ELEMENT.test(name);
    const earlierHeadingCount = headingCount;
    if (name === 'h1') headingCount++;
    // In an accordion, such as a list of questions, a heading's text is inside a button.
    if (HEADING_ELEMENT.test(name))
      for (const child of node.children) if (child.name === 'button') child.name = 'span';
    node.children = node.children.filter((child) =>
      pruneNode(child, depth + 1, isSection, isInMain || isMain),
    );
    if (isMain && !isInMain && node.children.some(({ name, data }) => name ?? data?.trim()))
      content.nodes.push(node);
    // A page's top heading is often in its header.
    return isInSection || !LAYOUT_ELEMENT.test(name) || headingCount > earlierHeadingCount;
  }

  pruneNode(root, 0, false, false);
  return content.nodes.length ? content : { ...content, nodes: root.children };
}
