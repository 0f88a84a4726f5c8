// Derives a tool's title and description from its operation.
import { MAX_DESCRIPTION_LENGTH } from '../../../protocol/limits.ts';
import { formatLabel } from '../../../protocol/tools/names.ts';
import { isTrue, toTrimmedText } from './document.ts';
import type { Operation, OperationFields } from './operations.ts';

const MAX_TITLE_LENGTH = 60;
/** A shorter clause, such as "Create", does not say what the operation concerns. */
const MIN_CLAUSE_LENGTH = 16;

const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|etc|vs|incl))[.!?](?:\s|$)|[。！？]|\n\s*\n/;
/** A comma in "read, pinned or unread" separates no clause, and "all users that…" is false without its clause. */
const CLAUSE_START =
  /[;:] |, (?!\S+ (?:or|and) |non-)| [(–—-]|(?<!\ball \S+) (?:that|which|who|where|if|when) /g;
const PREPOSITION = / (?:with|by|from|for|in|on|to) /g;

/** The first paragraph of a deprecated operation's description. */
export const DEPRECATION_NOTICE = 'Deprecated.';

const collapseWhitespace = (text: string) => text.replace(/\s+/g, ' ').trim();

/** Returns the first sentence of `summary`, cut before a clause if it exceeds `MAX_TITLE_LENGTH`. */
function shortenSummary(summary: string): string {
  const sentence = collapseWhitespace(summary.slice(0, 500).split(SENTENCE_END)[0]!);
  if (sentence.length <= MAX_TITLE_LENGTH) return sentence;
  const listCutIndexes = (pattern: RegExp) =>
    Array.from(sentence.matchAll(pattern), ({ index }) => index).filter(
      (index) => index >= MIN_CLAUSE_LENGTH && index <= MAX_TITLE_LENGTH,
    );
  const cutIndex = listCutIndexes(CLAUSE_START)[0] ?? listCutIndexes(PREPOSITION).at(-1);
  if (cutIndex) return sentence.slice(0, cutIndex);
  const wordEnd = sentence.lastIndexOf(' ', MAX_TITLE_LENGTH - 1);
  return `${sentence.slice(0, wordEnd < MIN_CLAUSE_LENGTH ? MAX_TITLE_LENGTH - 1 : wordEnd).toWellFormed()}…`;
}

/** Returns the texts that say what `tool` does. Without a summary, its title only repeats the operation's ID. */
export const listHeadlines = (tool: { title: string; description: string }): string[] => [
  tool.title,
  shortenSummary(tool.description.replace(DEPRECATION_NOTICE, '').trim()),
];

const toComparableText = (text: string) =>
  `${text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()} `;

/** The model is sent no title, so the description has the summary, unless the operation's own starts with it. */
export function describeOperation(
  { key, id }: Pick<Operation, 'key' | 'id'>,
  fields: OperationFields,
): { title: string; description: string } {
  const [summary, details] = [toTrimmedText(fields.summary), toTrimmedText(fields.description)];
  const label = collapseWhitespace(id ? formatLabel(id) : key).slice(0, 200);
  const isRepeated = toComparableText(details.slice(0, MAX_DESCRIPTION_LENGTH)).startsWith(
    toComparableText(summary),
  );
  const paragraphs = [
    isTrue(fields.deprecated) && DEPRECATION_NOTICE,
    isRepeated ? details : summary,
    !isRepeated && details,
  ];
  return {
    title: shortenSummary(summary).replace(/^[a-z](?=[a-z]* )/, (initial) => initial.toUpperCase()) || label,
    description: (paragraphs.filter(Boolean).join('\n\n') || label).slice(0, MAX_DESCRIPTION_LENGTH),
  };
}
