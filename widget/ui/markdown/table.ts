import { SEGMENT_LINE_COUNT, type LeafBlock, type LineBuilder } from './line-builder.ts';

const DELIMITER_ROW_PATTERN = /^(?=.*\|)(?=.*-)[-|: ]+$/;
const MAX_COLUMNS = 50;

function splitCells(row: string) {
  const cells = row
    .trim()
    .replace(/^\||(?<!\\)\|$/g, '')
    .split(/(?<!\\)\|/);
  if (cells.length > MAX_COLUMNS) cells.push(cells.splice(MAX_COLUMNS).join('|'));
  return cells.map((cell) => cell.trim().replaceAll('\\|', '|'));
}

/** Returns the CSS class for a cell of the delimiter row, or '' for the default alignment. */
function getAlignment(cell: string): string {
  if (!cell.endsWith(':')) return '';
  return cell.startsWith(':') ? 'center' : 'end';
}

function addRow(
  line: LineBuilder,
  parent: HTMLElement,
  source: string,
  tag: string,
  alignments: string[] = [],
) {
  const row = line.addElement(parent, 'tr');
  const cells = splitCells(source);
  for (let index = 0; index < Math.max(cells.length, alignments.length); index++) {
    const alignment = alignments[index];
    const cell = line.addElement(row, cells[index] ? tag : 'td', alignment ? { class: alignment } : {});
    line.addInlineText(cell, cells[index] ?? '', index === cells.length - 1);
  }
}

function openTable(line: LineBuilder, header: string): LeafBlock {
  const table = line.addElement(line.addBlock('div', { class: 'table', tabindex: '0' }), 'table');
  addRow(line, line.addElement(table, 'thead'), header, 'th');
  return { type: 'table', node: line.addElement(table, 'tbody'), lineCount: 0 };
}

/** Returns undefined if `text` is not a table row. A partial line never changes existing nodes. */
export function addTableLine(line: LineBuilder, text: string): LeafBlock | undefined {
  let { leaf } = line.state;
  const isDelimiterRow = DELIMITER_ROW_PATTERN.test(text);
  if (
    isDelimiterRow &&
    !line.isPartial &&
    leaf?.type === 'text' &&
    leaf.lineCount === 1 &&
    leaf.source.includes('|')
  ) {
    // The delimiter row shows that the previous line, which had no outer pipes, was a header.
    leaf.node.remove();
    leaf = openTable(line, leaf.source);
  }
  if (leaf?.type !== 'table' || !text.includes('|'))
    return (line.isPartial ? /^ *\|/ : /^ *\|.*\| *$/).test(text) ? openTable(line, text) : undefined;

  const table = leaf.node.parentElement!;
  if (isDelimiterRow && !leaf.alignments) {
    const alignments = splitCells(text).map(getAlignment);
    if (!line.isPartial)
      table.querySelectorAll('thead tr > *').forEach((cell, index) => {
        if (alignments[index]) cell.classList.add(alignments[index]);
      });
    return { ...leaf, alignments };
  }
  if (leaf.lineCount === SEGMENT_LINE_COUNT && !line.isPartial) {
    table.className = 'long';
    table.style.minWidth = `${(leaf.alignments ?? splitCells(text)).length * 6}em`;
  }
  const node = line.getLeafParent(leaf);
  addRow(line, node, text, 'td', leaf.alignments);
  return { ...leaf, node, lineCount: leaf.lineCount + 1 };
}
