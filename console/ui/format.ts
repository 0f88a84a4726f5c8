const NUMBER_FORMAT = new Intl.NumberFormat('en');
const LIST_FORMAT = new Intl.ListFormat('en-GB');

export const formatNumber = (value: number): string => NUMBER_FORMAT.format(value);
/** Formats "1 tool" or "2 tools". `noun` must have a regular plural. */
export const formatCount = (count: number, noun: string): string =>
  `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;

/** Formats "a, b and c". Names after the first `maxLength` are replaced by their count. */
export const formatList = (names: string[], maxLength = 5): string =>
  LIST_FORMAT.format(
    names.length > maxLength
      ? [...names.slice(0, maxLength), `${formatNumber(names.length - maxLength)} more`]
      : names,
  );

/** The trimmed, non-empty lines of `text`. */
export const splitLines = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
