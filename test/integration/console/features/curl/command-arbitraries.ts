import * as fc from 'fast-check';

/** The characters that bash or one of curl's options treats specially. None of their combinations is a placeholder. */
const CHARACTERS = '12 \'"\\&=#%+|;,<>^$`!*?~-@()[]é語’\n\t';

const QUOTING_STYLES = [
  (word: string) => `'${word.replaceAll("'", `'\\''`)}'`,
  (word: string) => `"${word.replace(/["\\$`]/g, '\\$&')}"`,
  (word: string) => `$'${word.replace(/['\\]/g, '\\$&').replaceAll('\n', '\\n')}'`,
  (word: string) => `$'${Buffer.from(word).toString('hex').replace(/../g, '\\x$&')}'`,
  (word: string) => word.replace(/[^\w]/gu, (character) => (character === '\n' ? "'\n'" : `\\${character}`)),
];

const text = fc.string({ unit: fc.constantFrom(...CHARACTERS), maxLength: 12 });
const line = text.map((value) => value.replaceAll('\n', ''));

const generateOption = (flag: string, argument: fc.Arbitrary<string>): fc.Arbitrary<string> =>
  fc.tuple(argument, fc.constantFrom(...QUOTING_STYLES)).map(([word, quote]) => `${flag} ${quote(word)}`);

const withPrefix = (prefixes: string[], value: fc.Arbitrary<string>): fc.Arbitrary<string> =>
  fc.tuple(fc.constantFrom(...prefixes), value).map((pieces) => pieces.join(''));

const dataOption = fc.oneof(
  generateOption('-d', withPrefix(['a=', 'b'], text)),
  generateOption('--data-raw', withPrefix(['a=', '@'], text)),
  generateOption('--data-binary', withPrefix(['a='], text)),
  generateOption('--data-urlencode', withPrefix(['a=', '=x'], text)),
);
// Whether `-F` trims a line break depends on the version of curl.
const formOption = fc.oneof(
  generateOption(
    '-F',
    fc
      .tuple(
        withPrefix(['a=x', 'b="', 'a= '], line),
        fc.constantFrom('', '"', ';type=text/csv', '";filename=a.txt'),
      )
      .map((pieces) => pieces.join('')),
  ),
  generateOption('--form-string', withPrefix(['a='], text)),
);
const jsonOption = generateOption(
  '--json',
  text.map((note) => JSON.stringify({ note }, null, 1)),
);

/** Generates commands for `url` with a header, a query pair and a body, each with arbitrary text. */
export const generateCommands = (url: string): fc.Arbitrary<string> =>
  fc
    .tuple(
      generateOption('-H', withPrefix(['X-Note: a'], line)),
      generateOption('--url-query', withPrefix(['q='], text)),
      fc.oneof(
        fc.array(dataOption, { minLength: 1, maxLength: 6 }),
        fc.array(formOption, { minLength: 1, maxLength: 6 }),
        fc.tuple(jsonOption),
      ),
      fc.constantFrom(' ', ' \\\n  '),
    )
    .map(([header, query, bodyOptions, separator]) =>
      ['curl', url, header, query, ...bodyOptions].join(separator),
    );
