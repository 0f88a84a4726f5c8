// Converts an HTML page to text. Imported on first use, because the parser is large.
import { convert, type DomNode, type FormatCallback, type RecursiveCallback } from 'html-to-text';
import { selectPageContent } from './html-content.ts';

const MAX_HTML_LENGTH = 1_000_000;
/** The parser's time is quadratic in the nesting depth, which the number of tags bounds. */
const MAX_TAG_COUNT = 20_000;
const MAX_DATA_ROW_LENGTH = 1_000;
/** Wraps the page, so that one formatter receives the whole tree. */
const ROOT_ELEMENT = 'syncanix-page';

const ROOT_END_TAG = new RegExp(`</${ROOT_ELEMENT}`, 'gi');

const USABLE_LINK = /^(?!\s*(#|javascript:|data:|blob:))./i;
/** A query pair or a path parameter that holds a form token, a session id or a signature. */
const TOKEN_PARAMETER = /[?&;][\w.-]{0,40}(token|nonce|csrf|xsrf|sess(ion)?_?(id|key)|signature)=[^&#?]*/gi;

export interface PageText {
  text: string;
  /** The page exceeded a limit, so part of it is missing. */
  isTruncated: boolean;
  /** The tags that were parsed. */
  tagCount: number;
}

function limitMarkup(html: string): { markup: string; tagCount: number } {
  const markup = html.slice(0, MAX_HTML_LENGTH);
  let tagCount = 0;
  for (const { index } of markup.matchAll(/<\/?[a-z]/gi))
    if (++tagCount > MAX_TAG_COUNT) return { markup: markup.slice(0, index), tagCount: MAX_TAG_COUNT };
  return { markup, tagCount };
}

/** Writes `nodes` as a block, and passes its text through `transform` unless it is empty. */
function writeBlock(
  nodes: DomNode[],
  walk: RecursiveCallback,
  builder: Parameters<FormatCallback>[2],
  transform: (text: string) => string,
  lineBreakCount = 1,
): void {
  builder.openBlock({ leadingLineBreaks: lineBreakCount });
  walk(nodes, builder);
  builder.closeBlock({
    trailingLineBreaks: lineBreakCount,
    blockTransform: (text) => text && transform(text),
  });
}

/** Nothing is indented, so nesting adds no characters. */
const createBlockFormatter =
  (prefix: string, lineBreakCount = 1): FormatCallback =>
  ({ children }, walk, builder) =>
    writeBlock(children, walk, builder, (text) => prefix + text, lineBreakCount);

const formatOrderedList: FormatCallback = ({ children, attribs }, walk, builder) => {
  let itemNumber = Number(attribs.start) || 1;
  for (const child of children)
    if (child.name === 'li') writeBlock(child.children, walk, builder, (text) => `${itemNumber++}. ${text}`);
    else walk([child], builder);
};

const createTextNode = (data: string): DomNode => ({ type: 'text', data, children: [] });

const containsRow = ({ children }: DomNode): boolean =>
  children.some((child) => child.name === 'tr' || (!!child.name && containsRow(child)));

/** States a span in words. The library's table layout would allocate a cell for each position that it covers. */
const describeSpans = ({ attribs: { colspan, rowspan } = {} }: DomNode) =>
  (colspan > 1 ? ` (spans ${colspan} columns)` : '') + (rowspan > 1 ? ` (spans ${rowspan} rows)` : '');

const formatTableRow: FormatCallback = (row, walk, builder) => {
  const nodes = row.children
    .filter(({ name, data }) => name ?? data?.trim())
    .flatMap((cell, index) => [
      createTextNode(index ? ' | ' : ''),
      cell,
      createTextNode(describeSpans(cell)),
    ]);
  // A row that is long or holds a table is a page's layout, and keeps its lines.
  const joinLines = (text: string) =>
    text.length > MAX_DATA_ROW_LENGTH || containsRow(row) ? text : text.replace(/\n+/g, ' ');
  writeBlock(nodes, walk, builder, joinLines);
};

function removeTokens(href: string): string {
  const url = href.replace(TOKEN_PARAMETER, (pair) => (pair.startsWith('?') ? '?' : ''));
  return url.replace('?&', '?').replace(/\?$/, '');
}

const formatLink: FormatCallback = ({ children, attribs: { href = '' } }, walk, builder) => {
  walk(children, builder);
  if (children.length && USABLE_LINK.test(href)) builder.addInline(` (${removeTokens(href)})`);
};

const formatImage: FormatCallback = ({ attribs: { alt } }, _, builder) =>
  builder.addInline(alt ? ` ${alt} ` : '');

/** Without this, a price that is struck out would read as a current one. */
const formatDeletion: FormatCallback = ({ children }, walk, builder) => {
  builder.addInline('~~');
  walk(children, builder);
  builder.addInline('~~');
};

const HEADING_FORMATTERS = [1, 2, 3, 4, 5, 6].map((level) => [
  `h${level}`,
  createBlockFormatter(`${'#'.repeat(level)} `, 2),
]);
const BLOCK_FORMATTERS =
  'ul dl dt dd table caption blockquote details summary figcaption address fieldset legend hr'
    .split(' ')
    .map((name) => [name, createBlockFormatter('')]);

/** By element name. The library formats the other elements. */
const FORMATTERS: Record<string, FormatCallback> = {
  ...Object.fromEntries([...HEADING_FORMATTERS, ...BLOCK_FORMATTERS]),
  title: createBlockFormatter('Title: ', 2),
  li: createBlockFormatter('- '),
  ol: formatOrderedList,
  tr: formatTableRow,
  a: formatLink,
  img: formatImage,
  del: formatDeletion,
  s: formatDeletion,
};

/** Returns the title and the main content of `html`, with its headings, lists, tables and links. */
export function extractPageText(html: string): PageText {
  const { markup, tagCount } = limitMarkup(html);
  let isTruncated = markup.length < html.length;
  const formatPage: FormatCallback = (root, walk, builder) => {
    const content = selectPageContent(root);
    isTruncated ||= content.isTruncated;
    walk(([] as DomNode[]).concat(content.title ?? [], content.nodes), builder);
  };
  const formatters = { ...FORMATTERS, [ROOT_ELEMENT]: formatPage };
  const text = convert(`<${ROOT_ELEMENT}>${markup.replace(ROOT_END_TAG, '</span')}`, {
    wordwrap: false,
    baseElements: { selectors: [ROOT_ELEMENT] },
    formatters,
    selectors: Object.keys(formatters).map((name) => ({ selector: name, format: name })),
  });
  return { text: text.replace(/\n{3,}/g, '\n\n').trim(), isTruncated, tagCount };
}
