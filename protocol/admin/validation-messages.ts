// Replaces zod's default messages. Each is the predicate of a sentence whose subject is the field.
import type { z } from 'zod';

type RawIssue = z.core.$ZodRawIssue;
type RangeIssue = Extract<RawIssue, { code: 'too_big' | 'too_small' }>;

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};

const FORMAT_NAMES: Record<string, string> = {
  email: 'an email address',
  url: 'a URL',
  date: 'a date, such as 2026-01-31',
  datetime: 'a time, such as 2026-01-31T09:00:00Z',
};

const SIZE_UNITS: Record<string, [singular: string, plural: string]> = {
  string: ['character', 'characters'],
  array: ['entry', 'entries'],
};

const FALLBACK = 'Must have a supported type and format';
const ALTERNATIVES = new Intl.ListFormat('en-GB', { type: 'disjunction' });

const describeOptions = (options: readonly unknown[]): string =>
  `Must be ${ALTERNATIVES.format(options.map((option) => JSON.stringify(option) ?? 'omitted'))}`;

function describeRange(issue: RangeIssue): string {
  const isMaximum = issue.code === 'too_big';
  const bound = Number(isMaximum ? issue.maximum : issue.minimum);
  const [inclusive, exclusive] = isMaximum ? ['at most', 'less than'] : ['at least', 'more than'];
  const comparison = issue.exact ? 'exactly' : issue.inclusive === false ? exclusive : inclusive;
  const limit = `${comparison} ${bound.toLocaleString('en')}`;
  const units = SIZE_UNITS[issue.origin];
  if (!units) return `Must be ${limit}`;
  if (limit === 'at least 1') return 'Must not be empty';
  return `Must have ${limit} ${units[bound === 1 ? 0 : 1]}`;
}

/** A zod error map. It never quotes the input, which may be a secret. A schema's own message takes precedence. */
export function describeIssue(issue: RawIssue): string {
  switch (issue.code) {
    case 'invalid_type': {
      if (issue.input === undefined) return 'Must be set';
      const typeName = TYPE_NAMES[issue.expected];
      return typeName ? `Must be ${typeName}` : FALLBACK;
    }
    case 'too_big':
    case 'too_small':
      return describeRange(issue);
    case 'invalid_value':
      return describeOptions(issue.values);
    case 'invalid_union':
      return Array.isArray(issue.options) ? describeOptions(issue.options) : FALLBACK;
    case 'invalid_format':
      if (issue.pattern && issue.format === 'regex') return `Must match ${issue.pattern}`;
      return issue.format in FORMAT_NAMES ? `Must be ${FORMAT_NAMES[issue.format]}` : FALLBACK;
    case 'invalid_key':
      return issue.issues[0]?.message ?? FALLBACK;
    case 'unrecognized_keys':
      return 'Unknown field';
    default:
      return FALLBACK;
  }
}

/**
 * Completes a predicate from this module, or a schema's own in the same form, with `subject`: "“Name” must be set."
 * Returns undefined for any other `message`, which is shown as it is.
 */
export function formatIssueSentence(subject: string, message: string): string | undefined {
  return message.startsWith('Must ') ? `${subject} must${message.slice('Must'.length)}.` : undefined;
}
