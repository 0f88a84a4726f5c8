import * as fc from 'fast-check';

/** Values that often break a parser, a query or a lookup. */
export const edgeCaseValue = fc.constantFrom(
  '',
  '\u0000',
  '\ud800',
  '__proto__',
  'constructor',
  '../..',
  "'; --",
  '{{',
  'x'.repeat(300),
  -1,
  0.5,
  2 ** 31,
  2 ** 53 - 1,
  1e308,
  null,
  [],
  {},
);

export const anyValue = fc.oneof({ arbitrary: edgeCaseValue, weight: 3 }, fc.jsonValue({ maxDepth: 3 }));

function listPaths(value: unknown, prefix: string[] = []): string[][] {
  if (!value || typeof value !== 'object') return [];
  return Object.entries(value).flatMap(([key, child]) => [
    [...prefix, key],
    ...listPaths(child, [...prefix, key]),
  ]);
}

/** Generates copies of `validValue` with one member replaced. These pass more validation than random values do. */
export function replaceOneMember(validValue: object): fc.Arbitrary<any> {
  return fc.tuple(fc.constantFrom(...listPaths(validValue)), anyValue).map(([path, replacement]) => {
    const copy = structuredClone(validValue);
    const parent = path.slice(0, -1).reduce((node: any, key) => node[key], copy);
    parent[path.at(-1)!] = replacement;
    return copy;
  });
}

export const VALID_INPUT_SCHEMA = {
  type: 'object',
  properties: { size: { enum: ['big'] }, count: { type: 'integer', minimum: 1 } },
  required: ['size'],
};

export const VALID_RULE = {
  and: [
    { not: { claim: 'a.b', op: 'contains', value: 'c' } },
    { or: [{ scopes: ['s'], match: 'any' }, { signedIn: true }] },
  ],
};
