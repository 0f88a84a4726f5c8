import { getIndentWidth, SEGMENT_LINE_COUNT, type Container, type LineBuilder } from './line-builder.ts';

export const THEMATIC_BREAK_PATTERN = /^ *([-*_])( *\1){2,} *$/;
const QUOTE_PATTERN = /^ *> ?/;
const LIST_ITEM_PATTERN = /^( *)(?:[-*+•]|(\d{1,9})[.)]) +/;
const TASK_PATTERN = /^\[([ xX])\] /;
const MAX_NESTING_DEPTH = 10;

/** Continues and opens the block quotes and list items of `source`. Returns the text after their markers. */
export function enterContainers(line: LineBuilder, openContainers: Container[], source: string): string {
  const { state } = line;
  const { containers } = state;
  let text = source;
  const getColumn = () => source.length - text.length;

  for (const container of openContainers) {
    const { item } = container;
    const indentWidth = getIndentWidth(text);
    if (!item && QUOTE_PATTERN.test(text)) text = text.replace(QUOTE_PATTERN, '');
    // More lenient than CommonMark: models indent by 2 under "1." too, and sometimes leave code unindented.
    else if (
      item &&
      (indentWidth === text.length ||
        getColumn() + indentWidth >= item.markerColumn + 2 ||
        state.leaf?.type === 'code')
    )
      text = text.slice(Math.max(0, Math.min(indentWidth, item.contentColumn - getColumn())));
    else break;
    containers.push(container);
  }
  let closedContainer = openContainers[containers.length];
  if (closedContainer) state.leaf = undefined;

  function addListItem([marker, indent, digits]: RegExpExecArray): Container {
    const tag = digits ? 'ol' : 'ul';
    const previousItem = closedContainer?.node.parentElement!.localName === tag ? closedContainer : undefined;
    const number = previousItem?.item ? previousItem.item.number + 1 : Number(digits);
    // A long top-level list continues in a new segment.
    const list =
      previousItem && (containers.length || state.segmentLineCount < SEGMENT_LINE_COUNT * 2)
        ? previousItem.node.parentElement!
        : line.addBlock(tag, digits ? { start: `${number}` } : {});
    return {
      node: line.addElement(list, 'li'),
      item: {
        markerColumn: getColumn() + indent!.length,
        contentColumn: getColumn() + marker.length,
        number,
      },
    };
  }

  while (
    state.leaf?.type !== 'code' &&
    containers.length < MAX_NESTING_DEPTH &&
    !THEMATIC_BREAK_PATTERN.test(text)
  ) {
    const item = LIST_ITEM_PATTERN.exec(text);
    const markerMatch = item ?? QUOTE_PATTERN.exec(text);
    if (!markerMatch) break;
    containers.push(item ? addListItem(item) : { node: line.addBlock('blockquote') });
    text = text.slice(markerMatch[0].length);
    if (item) text = text.replace(TASK_PATTERN, (_, checkMark) => (checkMark === ' ' ? '☐ ' : '☑ '));
    state.leaf = undefined;
    closedContainer = undefined;
  }
  return text;
}
