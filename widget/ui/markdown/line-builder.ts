import { parseInline } from '../../../protocol/inline-markdown.ts';
import { createElement, toDomNodes } from './dom-nodes.ts';

/** Long content is split into segments of this many lines. reply.css skips the layout of full, off-screen ones. */
export const SEGMENT_LINE_COUNT = 40;

/** A block quote, or a list item if `item` is set. */
export interface Container {
  node: HTMLElement;
  item?: { markerColumn: number; contentColumn: number; number: number };
}

/** An open block that the next line may continue. `node` is the parent for that line's nodes. */
export type LeafBlock = { node: HTMLElement; lineCount: number } & (
  | { type: 'text'; source: string }
  | { type: 'code'; fence: string; indent: number }
  | { type: 'table'; alignments?: string[] }
);

/** The state after a line. Each line works on a copy, so discarding the copy reverts the line. */
export interface ParserState {
  containers: Container[];
  leaf?: LeafBlock;
  segment?: HTMLElement;
  segmentLineCount: number;
}

/** Adds the DOM nodes of one source line. */
export interface LineBuilder {
  state: ParserState;
  /** Every node that was added, so that a partial line can be removed again. */
  addedNodes: ChildNode[];
  /** The line is still streaming. */
  isPartial: boolean;
  appendNode<Node extends ChildNode>(parent: HTMLElement, node: Node): Node;
  addElement(parent: HTMLElement, tag: string, attributes?: Record<string, string>): HTMLElement;
  /** Adds a block to the innermost container, or else to the current segment. */
  addBlock(tag: string, attributes?: Record<string, string>): HTMLElement;
  /** Parses `source` as inline Markdown. `endsLine` is false if more of the line follows, as after a table cell. */
  addInlineText(parent: HTMLElement, source: string, endsLine?: boolean): void;
  /** Returns the parent for the next line of `leaf`: its `node`, or a new sibling if that segment is full. */
  getLeafParent(leaf: LeafBlock): HTMLElement;
}

export const getIndentWidth = (text: string): number => text.search(/[^ ]|$/);

export function createLineBuilder(
  root: HTMLElement,
  previousState: ParserState,
  isPartial: boolean,
): LineBuilder {
  const state: ParserState = {
    ...previousState,
    containers: [],
    segmentLineCount: previousState.segmentLineCount + 1,
  };
  const addedNodes: ChildNode[] = [];

  function appendNode<Node extends ChildNode>(parent: HTMLElement, node: Node) {
    addedNodes.push(node);
    return parent.appendChild(node);
  }

  const addElement = (parent: HTMLElement, tag: string, attributes?: Record<string, string>) =>
    appendNode(parent, createElement(tag, attributes));

  function markSegmentFull(segment?: HTMLElement) {
    if (!isPartial) segment?.classList.add('full');
  }

  function addBlock(tag: string, attributes?: Record<string, string>) {
    const container = state.containers.at(-1);
    if (container) return addElement(container.node, tag, attributes);
    if (!state.segment || state.segmentLineCount > SEGMENT_LINE_COUNT) {
      markSegmentFull(state.segment);
      state.segment = addElement(root, 'div', { class: 'segment' });
      state.segmentLineCount = 0;
    }
    return addElement(state.segment, tag, { dir: 'auto', ...attributes });
  }

  function addInlineText(parent: HTMLElement, source: string, endsLine = true) {
    for (const node of toDomNodes(parseInline(source.trim(), isPartial && endsLine)))
      appendNode(parent, node);
  }

  function getLeafParent({ node, lineCount }: LeafBlock) {
    if (!lineCount || lineCount % SEGMENT_LINE_COUNT) return node;
    const nextSegment = appendNode(node.parentElement!, node.cloneNode() as HTMLElement);
    markSegmentFull(node);
    return nextSegment;
  }

  return { state, addedNodes, isPartial, appendNode, addElement, addBlock, addInlineText, getLeafParent };
}
