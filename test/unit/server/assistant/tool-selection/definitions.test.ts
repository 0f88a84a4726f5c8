import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import {
  buildDefinition,
  type DetailLevel,
} from '../../../../../server/assistant/tool-selection/definitions.ts';
import {
  findSharedText,
  NO_SHARED_TEXT,
} from '../../../../../server/assistant/tool-selection/shared-text.ts';
import { listWords, tightenText } from '../../../../../server/assistant/tool-selection/tight-text.ts';
import { toAlias } from '../../../../../server/tools/aliases.ts';
import { createHttpRecord, createSnapshot, createToolServices } from '../../tools/fixture.ts';

const { toolResolver } = createToolServices();
const TEXT = { type: 'string' };
const createProperties = (names: string[]) => Object.fromEntries(names.map((name) => [name, TEXT]));
const createNames = (count: number) => Array.from({ length: count }, (_, index) => `attribute${index}`);
const resolveTool = (overrides: object, name = 'orders_list') =>
  toolResolver.resolveRemoteTool(createSnapshot(), name, createHttpRecord(overrides) as any);

function define(overrides: object, level: DetailLevel = 'tight', sharedText = NO_SHARED_TEXT): any {
  return buildDefinition(resolveTool(overrides), level, { provider: 'openai', sharedText, budget: 40_000 })
    .modelTool;
}

const defineProperties = (properties: object, level?: DetailLevel, permission = 'read') =>
  define({ permission, inputSchema: { type: 'object', properties } }, level);

test.each([
  ['Get a list of order objects.', '', false],
  ['Do not list orders.', 'Do not list orders.', false],
  ['Recent orders\n\nGet the recent orders of a customer.', 'Get the recent orders of a customer.', false],
  ['List orders. Dates are UTC.', 'List orders. Dates are UTC.', false],
  ['Sums it. Sums it.', 'Sums it.', false],
  ['Pay X. Never pay Y. Never pay X.', 'Pay X. Never pay Y. Never pay X.', false],
  ['See [the guide](https://example.com/guide).', 'See the guide.', false],
  [
    'Newest first, e.g. Monday. Cancelled ones are left out of the result.',
    'Newest first, e.g. Monday.',
    true,
  ],
  ['Each one that was paid for during the last thirty days', 'Each one that was paid for during the…', true],
  [`注文を返します。${'長'.repeat(40)}。`, '注文を返します。', true],
])('%j is tightened to %j', (description, text, isCut) => {
  expect(tightenText(description, 40, listWords('orders_list'))).toEqual({ text, isCut });
});

test('a read keeps its search, identity and paging parameters, and no operator variant', () => {
  const keyNames = ['id', 'limit', 'name', 'offset', 'q'];
  const { inputSchema, description } = defineProperties(
    createProperties(['name__ic', 'id.gt', ...createNames(50), 'site_id', ...keyNames]),
  );
  expect(Object.keys(inputSchema.properties)).toEqual(['site_id', ...keyNames]);
  expect(description).toBe('A tool. [+more]');
});

test('a write keeps its content and its first fields, and not a deprecated one', () => {
  const properties = {
    old: { ...TEXT, deprecated: true },
    ...createProperties([...createNames(50), 'body', 'title']),
  };
  const names = Object.keys(defineProperties(properties, 'tight', 'write').inputSchema.properties);
  expect(names).toEqual([...createNames(3), 'body', 'title']);
});

test('a write keeps its only content, even if that is long', () => {
  const labels = {
    type: 'array',
    description: 'The new labels. '.repeat(3),
    items: { anyOf: createNames(8).map((name) => ({ ...TEXT, enum: [name] })) },
  };
  expect(defineProperties({ labels }, 'tight', 'write').inputSchema.properties).toHaveProperty('labels');
});

test('every required parameter is kept, and a call may use an omitted one', () => {
  const required = createNames(40);
  const properties = createProperties([...required, ...required.map((name) => `${name}b`)]);
  const { inputSchema } = define({
    inputSchema: { type: 'object', properties, required, additionalProperties: false },
  });
  expect(inputSchema.required).toEqual(required);
  expect(inputSchema.properties).not.toHaveProperty('attribute39b');
  expect(
    new Ajv2020().validate(
      inputSchema,
      Object.fromEntries(Object.keys(properties).map((name) => [name, 'a'])),
    ),
  ).toBe(true);
});

test('a definition that omits nothing is not marked, and keeps choices, formats and small bounds', () => {
  const size = { type: 'integer', minimum: 1, maximum: 5 };
  const state = { ...TEXT, enum: ['open', 'closed'] };
  const { inputSchema, description } = defineProperties(
    { size: { ...size, format: 'int64' }, state, id: { ...TEXT, format: 'uuid' } },
    'detailed',
  );
  expect(inputSchema.properties).toEqual({ size, state, id: { ...TEXT, description: '(format: uuid)' } });
  expect(description).toBe('A tool.');
});

test('a requested tool is whole, or else names the parameters that it does not describe', () => {
  const small = { inputSchema: { type: 'object', properties: createProperties(createNames(50)) } };
  expect(define(small, 'requested')).toEqual(define(small, 'full'));
  const json = JSON.stringify(defineProperties(createProperties(createNames(400)), 'requested'));
  expect(json.length).toBeLessThan(12_000);
  expect(new Set(json.match(/attribute\d+/g)).size).toBe(400);
});

test.each(['full', 'detailed'] as const)(
  'a %s definition states a parameter name that its alias would obscure',
  (level) => {
    const { properties } = defineProperties(
      createProperties(['price<', '価格', 'date.gte']),
      level,
    ).inputSchema;
    expect(properties).toEqual({
      [toAlias('price<')]: { ...TEXT, description: '(name: price<)' },
      [toAlias('価格')]: { ...TEXT, description: '(name: 価格)' },
      [toAlias('date.gte')]: TEXT,
    });
  },
);

test('text that many tools repeat moves to the legend, unless it is not the usual meaning', () => {
  const createRecord = (index: number) => ({
    description: `Reads page ${index}. All amounts are in euro cents.`,
    inputSchema: {
      type: 'object',
      properties: {
        page: { type: 'integer', description: 'Starts at 1' },
        size: { type: 'integer', description: index % 2 ? 'In bytes' : 'In inches' },
      },
    },
  });
  const sharedText = findSharedText(
    Array.from({ length: 10 }, (_, index) => resolveTool(createRecord(index))),
    600,
  );
  expect(sharedText.legend).toBe(
    ' Usual meanings of parameters: page: Starts at 1 Said of several tools: All amounts are in euro cents.',
  );
  const { description, inputSchema } = define(createRecord(1), 'tight', sharedText);
  expect(description).toBe('Reads page 1.');
  expect(inputSchema.properties).toEqual({
    page: { type: 'integer' },
    size: { type: 'integer', description: 'In bytes' },
  });
});
