import { splitWords } from '../../platform/text-search/terms.ts';
import type { ResolvedTool } from '../resolved-tool.ts';

const MAX_SEGMENTS = 16;
const MIN_TOKEN_LENGTH = 10;
const MAX_WORD_LENGTH = 24;
/** Random letters of mixed case split into shorter words than this, on average. */
const MIN_AVERAGE_WORD_LENGTH = 3.5;

export const isParameter = (segment: string): boolean => segment.includes('{');

function isToken(segment: string): boolean {
  if (segment.length < MIN_TOKEN_LENGTH || isParameter(segment)) return false;
  const words = splitWords(segment);
  return (
    (segment.match(/\d/g)?.length ?? 0) > 1 ||
    words.some((word) => word.length > MAX_WORD_LENGTH) ||
    (/[A-Z]/.test(segment) && segment.length / words.length < MIN_AVERAGE_WORD_LENGTH)
  );
}

/** Omits segments that look random. One may be a credential, of which search results would confirm guessed parts. */
export const splitPath = ({ path = '' }: ResolvedTool): string[] =>
  path
    .split('/')
    .filter((segment) => segment && !isToken(segment))
    .slice(-MAX_SEGMENTS);
