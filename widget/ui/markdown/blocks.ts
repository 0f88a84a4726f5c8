import { THEMATIC_BREAK_PATTERN } from './containers.ts';
import { getIndentWidth, SEGMENT_LINE_COUNT, type LeafBlock, type LineBuilder } from './line-builder.ts';
import { addTableLine } from './table.ts';

const FENCE_PATTERN = /^( *)(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)/;
const HEADING_PATTERN = /^ *(#{1,6}) +(.*)/;

/** Called with the header element of each code block. Its next sibling holds the code. */
export type CodeHeaderCallback = (header: HTMLElement) => void;

function openCodeBlock(
  line: LineBuilder,
  [, indent, fence, language]: RegExpExecArray,
  onCodeHeader: CodeHeaderCallback,
): LeafBlock {
  const block = line.addBlock('div', { class: 'code', dir: 'ltr' });
  const header = line.addElement(block, 'div');
  line.addElement(header, 'span').textContent = language!;
  onCodeHeader(header);
  const code = line.addElement(line.addElement(block, 'pre'), 'code');
  const node = line.addElement(code, 'span', { class: 'segment' });
  return { type: 'code', node, lineCount: 0, fence: fence!, indent: indent!.length };
}

function continueCodeBlock(
  line: LineBuilder,
  leaf: LeafBlock & { type: 'code' },
  text: string,
): LeafBlock | undefined {
  const trimmedText = text.trim();
  if (trimmedText.startsWith(leaf.fence) && /^(`+|~+)$/.test(trimmedText)) return;
  const node = line.getLeafParent(leaf);
  line.appendNode(
    node,
    document.createTextNode(`${text.slice(Math.min(leaf.indent, getIndentWidth(text)))}\n`),
  );
  return { ...leaf, node, lineCount: leaf.lineCount + 1 };
}

/** Unlike CommonMark, a single newline is a hard line break, as is usual in a chat. */
function addParagraphLine(line: LineBuilder, text: string): LeafBlock {
  const { leaf } = line.state;
  const paragraph = leaf?.type === 'text' && leaf.lineCount < SEGMENT_LINE_COUNT ? leaf : undefined;
  const node = paragraph?.node ?? line.addBlock('p');
  if (paragraph) line.addElement(node, 'br');
  line.addInlineText(node, text.replace(/(?<!\\)\\$/, ''));
  return { type: 'text', node, lineCount: (paragraph?.lineCount ?? 0) + 1, source: text };
}

/** Adds `text`, a line without its container markers. Returns the leaf block that stays open, if any. */
export function addLeafContent(
  line: LineBuilder,
  text: string,
  onCodeHeader: CodeHeaderCallback,
): LeafBlock | undefined {
  const { leaf } = line.state;
  if (leaf?.type === 'code') return continueCodeBlock(line, leaf, text);
  const fence = FENCE_PATTERN.exec(text);
  if (fence) return openCodeBlock(line, fence, onCodeHeader);
  const heading = HEADING_PATTERN.exec(text);
  // Every heading is an h3 below the panel's h2, since a model's skipped levels would mislead a screen reader.
  if (heading)
    line.addInlineText(
      line.addBlock('h3', { class: `h${heading[1]!.length}` }),
      heading[2]!.replace(/ #+ *$/, ''),
    );
  else if (THEMATIC_BREAK_PATTERN.test(text)) line.addBlock('hr');
  else if (text.trim()) return addTableLine(line, text) ?? addParagraphLine(line, text);
}
