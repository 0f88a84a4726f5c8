// Arbitraries that slightly mutate a valid document. That reaches more of a parser than random input does.
import * as fc from 'fast-check';

const SYNTAX_FRAGMENTS = [
  ...'\n\t\0 :-{}[]"\'#&*!|%\\',
  '',
  '&a ',
  '*a',
  '<<: ',
  '!!set ',
  '!!binary ',
  '? ',
  '---\n',
  '__proto__',
];

/** Generates `text` with 1 or 2 short ranges replaced by JSON or YAML syntax. */
export const mutateText = (text: string): fc.Arbitrary<string> =>
  fc
    .array(fc.tuple(fc.nat(text.length), fc.nat(8), fc.constantFrom(...SYNTAX_FRAGMENTS)), {
      minLength: 1,
      maxLength: 2,
    })
    .map((edits) =>
      edits.reduce(
        (result, [index, deleteCount, fragment]) =>
          result.slice(0, index) + fragment + result.slice(index + deleteCount),
        text,
      ),
    );

const listProperties = (node: any): [any, string][] =>
  node && typeof node === 'object'
    ? Object.keys(node).flatMap((key) => [[node, key], ...listProperties(node[key])])
    : [];

const INVALID_VALUES = [
  null,
  undefined,
  '',
  '__proto__',
  'http://',
  '{',
  -1,
  true,
  [],
  [null],
  [[]],
  {},
  { toString: 1 },
  [{ toString: 1 }],
  { $ref: '#' },
];

/** Generates `data` with one value replaced by one of INVALID_VALUES. */
export const mutateData = (data: object): fc.Arbitrary<object> =>
  fc
    .tuple(fc.nat(listProperties(data).length - 1), fc.constantFrom<unknown>(...INVALID_VALUES))
    .map(([index, value]) => {
      const copy = structuredClone(data);
      const [parent, key] = listProperties(copy)[index];
      parent[key] = value;
      return copy;
    });
