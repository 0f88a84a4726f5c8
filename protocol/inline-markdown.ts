// Parses the inline Markdown of one line. HTML tags other than <br> stay literal text.
// The widget renders the result, and the server reads the same links from it.

export type InlineNode =
  string | { tag: 'em' | 'strong' | 'del' | 'code' | 'a' | 'br'; children: InlineNode[]; href?: string };

/** Every quantifier is bounded or can't backtrack far, which bounds the matching time of any line. */
const TOKEN_PATTERN = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /(?<!`)(?<ticks>`{1,4})(?!`)(?<code>.{1,2000}?)(?<!`)\k<ticks>(?!`)/,
    /!?\[(?<label>(?:[^[\]]|\[[^[\]]{0,200}\]){0,500})\]\(\s?<?(?<target>(?:[^\s()<>]|\([^\s()]{0,200}\)){0,2000})>?(?:\s"[^"]{0,200}")?\s?\)/,
    /<(?<angled>(?:https?|mailto):[^\s<>]{1,2000})>/,
    /\b(?<bare>https?:\/\/(?:[^\s<>()`\u3000-\u303f\uff00-\uffef]|\([^\s()]{0,200}\)){1,2000})(?<![.,;:!?'"*_~\]”’»،؟])/,
    /(?<br><br ?\/?>)/,
    /&(?<entity>amp|lt|gt|quot|apos|nbsp|#\d{1,5});/,
    /(?<run>\*+|_+|~~)/,
  ]
    .map((part) => part.source)
    .join('|'),
  'g',
);
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\xa0' };
const WORD_CHARACTER = /[\p{L}\p{N}]/u;
const MAX_OPENERS = 8;

/** Hides the raw syntax at the end of a partial line: drops a link's target and trailing delimiters, and closes code. */
const completePartialLine = (line: string) =>
  line
    .replace(/!?\[([^[\]]{0,500})\]\([^\s)]{0,2000}$/, '$1')
    .replace(/[*_~`]{1,3}$/, '')
    .replace(/^[^`]*(?:`[^`]*`[^`]*)*`[^`]+$/, '$&`');

/** With `isPartial`, unclosed delimiters are closed. With `isInLink`, nested links become text. */
export function parseInline(line: string, isPartial = false, isInLink = false): InlineNode[] {
  const text = isPartial ? completePartialLine(line) : line;
  const nodes: InlineNode[] = [];
  /** Unclosed delimiters. Each is literal text at `nodes[nodeIndex]` until it is closed. */
  const openers: { delimiter: string; nodeIndex: number }[] = [];

  function closeEmphasis(openerIndex: number, size: number) {
    const opener = openers.splice(openerIndex)[0]!;
    const emphasisTag = size > 1 ? 'strong' : 'em';
    const tag = opener.delimiter[0] === '~' ? 'del' : emphasisTag;
    const children = nodes.splice(opener.nodeIndex + 1);
    opener.delimiter = opener.delimiter.slice(size);
    nodes[opener.nodeIndex] = opener.delimiter;
    nodes.push({ tag, children });
    if (opener.delimiter) openers.push(opener);
  }

  function addDelimiterRun(delimiter: string, previousCharacter: string, nextCharacter: string) {
    // Neither snake_case nor 2*3 is emphasis.
    const isIntraword =
      delimiter[0] === '_'
        ? WORD_CHARACTER.test(previousCharacter) && WORD_CHARACTER.test(nextCharacter)
        : delimiter === '*' && /\d[\d(]|\)[\d(]/.test(previousCharacter + nextCharacter);
    const canClose =
      !isIntraword &&
      previousCharacter.trim() &&
      !(delimiter[0] === '_' && WORD_CHARACTER.test(nextCharacter));
    const canOpen =
      !isIntraword &&
      nextCharacter.trim() &&
      !(delimiter[0] === '_' && WORD_CHARACTER.test(previousCharacter));
    const isAmbiguous = canOpen && (WORD_CHARACTER.test(nextCharacter) || delimiter[0] === '*');
    while (canClose && delimiter) {
      // A delimiter that can both open and close matches only its own length, so that *a**b**c* nests.
      const openerIndex = openers.findLastIndex(
        (opener) =>
          opener.delimiter[0] === delimiter[0] &&
          !(isAmbiguous && opener.delimiter.length + delimiter.length === 3),
      );
      if (openerIndex < 0) break;
      const size = Math.min(2, delimiter.length, openers[openerIndex]!.delimiter.length);
      closeEmphasis(openerIndex, size);
      delimiter = delimiter.slice(size);
    }
    if (canOpen && delimiter && delimiter.length < 4 && openers.length < MAX_OPENERS)
      openers.push({ delimiter, nodeIndex: nodes.length });
    nodes.push(delimiter);
  }

  let tokenEnd = 0;
  for (const match of text.matchAll(TOKEN_PATTERN)) {
    const { escaped, code, label, target, angled, bare, br, entity, run } = match.groups!;
    const url = angled ?? bare;
    nodes.push(text.slice(tokenEnd, match.index));
    tokenEnd = match.index + match[0].length;
    if (run) addDelimiterRun(run, text[match.index - 1] ?? '', text[tokenEnd] ?? '');
    else if (code) nodes.push({ tag: 'code', children: [code.replace(/^ (.+) $/, '$1')] });
    else if (br) nodes.push({ tag: 'br', children: [] });
    else if (entity) nodes.push(ENTITIES[entity] ?? String.fromCodePoint(Number(entity.slice(1))));
    else if (escaped) nodes.push(escaped);
    else if (isInLink) nodes.push(url ?? label!);
    // An image becomes a link: loading it would leak any data that the model put in its URL.
    else
      nodes.push({
        tag: 'a',
        href: url ?? target,
        children: label?.trim() ? parseInline(label, false, true) : [url ?? target!],
      });
  }
  nodes.push(text.slice(tokenEnd));
  while (isPartial && openers.length)
    closeEmphasis(openers.length - 1, Math.min(2, openers.at(-1)!.delimiter.length));
  return nodes;
}
