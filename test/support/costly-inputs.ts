// Schemas and values that are within the size limits, but costly to process.
import { randomBytes } from 'node:crypto';

export const listNames = (count: number): string[] =>
  Array.from({ length: count }, (_, index) => `n${index}`);
export const createRows = (count: number): object[] => Array.from({ length: count }, () => ({}));
const mapNames = (count: number, value: unknown) =>
  Object.fromEntries(listNames(count).map((name) => [name, value]));
const withRows = (items: object) => ({ type: 'object', properties: { rows: { type: 'array', items } } });

const doublingDefinitions = Object.fromEntries(
  listNames(40).map((name, index) => [
    name,
    { anyOf: [1, 2].map(() => ({ $ref: `#/$defs/n${index + 1}` })) },
  ]),
);

/** By description: a schema, and arguments that fail its validation. */
export const COSTLY_CHECKS: Record<string, [schema: object, args: object]> = {
  '300 required names in 20,000 rows': [withRows({ required: listNames(300) }), { rows: createRows(20_000) }],
  '3,000 required names in 20,000 rows': [
    withRows({ required: listNames(3_000) }),
    { rows: createRows(20_000) },
  ],
  '6,000 required names in 1,000 rows': [
    withRows({ required: listNames(6_000) }),
    { rows: createRows(1_000) },
  ],
  'a union of 1,000 branches in 20,000 rows': [
    withRows({ not: { anyOf: listNames(1_000).map((name) => ({ required: [name] })) }, minProperties: 1 }),
    { rows: createRows(20_000) },
  ],
  'a contains that keeps the errors of every row': [
    { properties: { rows: { contains: { anyOf: listNames(500).map((name) => ({ required: [name] })) } } } },
    { rows: createRows(20_000) },
  ],
  '2,500 properties to compile': [{ properties: mapNames(2_500, { type: 'null' }) }, { n1: 1 }],
  'a pattern that backtracks': [
    { properties: { text: { pattern: '^(a+)+$' } } },
    { text: `${'a'.repeat(60)}!` },
  ],
  'references that double their errors': [
    { $ref: '#/$defs/n0', $defs: { ...doublingDefinitions, n40: { required: ['absent'] } } },
    {},
  ],
};

/** By description: schemas that grow, or take quadratic time, when they are rebuilt for a model. */
export const COSTLY_REBUILDS: Record<string, object> = {
  'a long text referenced 1,000 times': {
    properties: mapNames(1_000, { $ref: '#/$defs/a' }),
    $defs: { a: { description: 'x'.repeat(30_000) } },
  },
  'an allOf of 2,000 parts': { allOf: listNames(2_000).map((name) => ({ properties: { [name]: {} } })) },
  'a union of 2,000 branches': { anyOf: listNames(2_000).map((name) => ({ properties: { [name]: {} } })) },
};

/** A page description of about 960 kB. It differs on each call, unless `marker` is given. */
export const createLargePage = (marker = randomBytes(8).toString('hex')) => ({
  url: '/',
  abilities: listNames(16).map((name) => ({
    name,
    description: 'Does nothing.',
    inputSchema: { type: 'object', $comment: marker.padEnd(60_000, 'x') },
  })),
});
