import type { InlineNode } from '../../../protocol/inline-markdown.ts';
import { createLink } from './links.ts';

export function createElement(tag: string, attributes: Record<string, string> = {}): HTMLElement {
  const node = document.createElement(tag);
  for (const name in attributes) node.setAttribute(name, attributes[name]!);
  return node;
}

/** Converts parsed inline nodes to DOM nodes, and merges adjacent text. */
export function toDomNodes(inlines: InlineNode[]): ChildNode[] {
  const nodes: ChildNode[] = [];
  for (const inline of inlines) {
    const lastNode = nodes.at(-1);
    if (typeof inline !== 'string') {
      const node = inline.tag === 'a' ? createLink(inline.href!) : createElement(inline.tag);
      node.append(...toDomNodes(inline.children));
      nodes.push(node);
    } else if (lastNode instanceof Text) lastNode.appendData(inline);
    else if (inline) nodes.push(document.createTextNode(inline));
  }
  return nodes;
}
