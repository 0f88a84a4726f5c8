import { parseInline, type InlineNode } from '../../../protocol/inline-markdown.ts';
import { parseAddress, type Address } from './address.ts';

const LINK_SYNTAX = /\]\(|https?:|mailto:/;

function listTargets(node: InlineNode): string[] {
  if (typeof node === 'string') return [];
  return node.href ? [node.href] : node.children.flatMap(listTargets);
}

/** Maps each link target in `markdown`, as the widget's parser reads it, to the address that a browser would open. */
export function findLinks(markdown: string, pageUrl: string | undefined): Map<string, Address> {
  const lines = markdown.split('\n').filter((line) => LINK_SYNTAX.test(line));
  const links = new Map<string, Address>();
  for (const target of lines.flatMap((line) => parseInline(line).flatMap(listTargets))) {
    const url = URL.parse(target, URL.parse(pageUrl ?? '')?.href);
    if (url) links.set(target, parseAddress(url.href));
  }
  return links;
}
