import { describe, expect, test } from 'vitest';
import { MASK } from '../../../../tool-runtime/relay/mask.ts';
import { getDefaultErrorOutput } from '../../../../tool-runtime/replies/error-output.ts';
import { listUnmatchedPaths } from '../../../../tool-runtime/replies/mapping.ts';
import { readReply } from '../../../support/replies.ts';

const WITHHELD = expect.stringContaining('withheld');

describe('GraphQL', () => {
  const request = { method: 'POST', body: { query: 'mutation Cancel { cancel { id } }' } };
  const errors = [{ message: 'Already sent', extensions: { stack: 'private' } }];
  const tool = { output: ['data.cancel.id'] };

  test.each([{ errors }, { data: null, errors }, { data: { cancel: null }, errors }])(
    'errors without data are a failure with its reason: %j',
    async (body) => {
      expect(await readReply(body, { request })).toEqual({ state: 'failed', result: JSON.stringify(body) });
      for (const status of [200, 400])
        expect(await readReply(body, { request, tool, status })).toMatchObject({
          state: 'failed',
          result: '{"errors":[{"message":"Already sent"}]}',
        });
    },
  );

  test('errors beside data are a partial result', async () => {
    const body = {
      data: { cancel: { id: 1, card: '4242' }, refund: null },
      errors: [{ message: 'Bad key s3cret-key', path: ['refund'] }],
    };
    const options = { request, secrets: ['s3cret-key'] };
    const facts = { partialErrors: [`Bad key ${MASK} (at refund)`] };
    expect(await readReply(body, { ...options, tool })).toEqual({
      state: 'succeeded',
      result: '{"data":{"cancel":{"id":1}}}',
      facts,
    });
    expect(await readReply(body, options)).toMatchObject({
      result: JSON.stringify({ data: body.data }),
      facts,
    });
  });

  test('errorOutput decides what a reason shows', async () => {
    const options = { request, tool: { errorOutput: ['errors[].extensions.code'] } };
    expect(await readReply({ errors }, options)).toEqual({ state: 'failed', result: WITHHELD });
    expect(await readReply({ data: { a: 1 }, errors }, options)).toEqual({
      state: 'succeeded',
      result: '{"data":{"a":1}}',
      facts: { partialErrors: [WITHHELD] },
    });
  });

  test.each([
    [{ url: '/admin/api/graphql.json' }, errors],
    [{ query: { query: '{ order { id } }' } }, errors],
    [{}, [{ message: 'No', locations: [{ line: 1, column: 3 }] }]],
  ])('it is recognized by the request or by an error’s locations: %j', async (request, errors) => {
    expect((await readReply({ errors }, { request })).state).toBe('failed');
  });

  test.each([
    { errors },
    { imported: 3, errors: ['Row 4 has no name'] },
    { data: [{ id: 1 }], errors },
    { errors: [{ message: 'Required', path: ['name'] }] },
  ])('a REST reply with an errors field is data: %j', async (body) => {
    const request = { method: 'POST', body: { query: 'query logs' } };
    expect(await readReply(body, { request })).toEqual({ state: 'succeeded', result: JSON.stringify(body) });
  });

  test('null data beside errors is a failure at any URL', async () => {
    expect((await readReply({ data: null, errors })).state).toBe('failed');
  });

  test.each([
    { owner: 'graphql', query: 'mugs' },
    { owner: 'ada', query: '#12' },
    { owner: 'ada', query: '{ id }' },
  ])('the arguments %j do not exempt a REST reply’s errors from the mapping', async (args) => {
    const options = {
      args,
      request: { url: 'https://api.example/{{owner}}/search' },
      tool: { output: ['hits'], parameters: [{ name: 'owner' }, { name: 'query' }] },
    };
    expect(await readReply({ hits: [1], errors: ['Private'] }, options)).toEqual({
      state: 'succeeded',
      result: '{"hits":[1]}',
    });
  });

  test('an empty list of errors is no failure', async () => {
    expect((await readReply({ data: null, errors: [] }, { request })).state).toBe('succeeded');
  });
});

describe('errorOutput', () => {
  const readError = async (body: unknown, output: string[], errorOutput?: string[]) =>
    (await readReply(body, { status: 422, tool: { output, errorOutput } })).result;

  test.each([
    [{ message: 'No', trace: ['a'] }, { message: 'No' }],
    [{ error: 'No', user: 1 }, { error: 'No' }],
    [
      { error: { code: 'declined', message: 'No', card: '4242' } },
      { error: { code: 'declined', message: 'No' } },
    ],
    [
      { title: 'No', detail: 'Why', instance: '/1' },
      { title: 'No', detail: 'Why' },
    ],
    [{ detail: [{ loc: ['q'], msg: 'No', input: 'x' }] }, { detail: [{ loc: ['q'], msg: 'No' }] }],
    [{ errors: ['No', { message: 'Nor', stack: 'a' }] }, { errors: ['No', { message: 'Nor' }] }],
    [{ errors: { email: ['is taken'] } }, { errors: { email: ['is taken'] } }],
  ])('the default selects the message of %j', async (body, expected) => {
    expect(await readError(body, ['id'], getDefaultErrorOutput(['id']))).toBe(JSON.stringify(expected));
  });

  test.each([
    '{"error":{"card":"4242"}}',
    '{"errors":[{"card":"4242"}]}',
    '{"name":["Required"]}',
    'Card 4242',
  ])('the default passes %s only for a tool without an output mapping', async (body) => {
    expect(await readError(body, ['id'], getDefaultErrorOutput(['id']))).toEqual(WITHHELD);
    expect(await readError(body, [], getDefaultErrorOutput([]))).toBe(body);
  });

  test.each([[undefined], [[]]])('if it is %j, output applies', async (errorOutput) => {
    expect(await readError({ id: 1, message: 'No' }, ['id'], errorOutput)).toBe('{"id":1}');
    expect(await readError({ message: 'No' }, ['id'], errorOutput)).toEqual(WITHHELD);
    expect(await readError({}, ['id'], errorOutput)).toBeUndefined();
  });

  test('it does not apply to a success', async () => {
    const tool = { output: ['id'], errorOutput: ['message', '$body'] };
    expect((await readReply({ id: 1, message: 'Private' }, { tool })).result).toBe('{"id":1}');
    expect((await readReply({ message: 'Private' }, { tool })).result).toEqual(WITHHELD);
  });
});

describe('output', () => {
  const ORDER = { id: 7, status: 'late', buyer: null, items: [{ sku: 'a' }], notes: [], 'a, b': 1, a: 2 };

  test.each([
    [ORDER, ['staus']],
    [ORDER, ['items[].name']],
    [[ORDER], ['staus']],
  ])('a mapping that matches nothing is not a silent success (%#)', async (body, output) => {
    const result = expect.stringContaining('no path');
    expect(await readReply(body, { tool: { output } })).toEqual({ state: 'failed', result });
    expect(await readReply(body, { tool: { output }, request: { method: 'POST' } })).toEqual({
      state: 'succeeded',
      result,
    });
  });

  test.each([
    [ORDER, ['status, id'], '{"status":"late","id":7}'],
    [ORDER, ['notes[].text, id,'], '{"notes":[],"id":7}'],
    [ORDER, ['a, b'], '{"a, b":1}'],
    [ORDER, ['buyer.name'], '{"buyer":null}'],
    [ORDER, ['notes[].text'], '{"notes":[]}'],
    [[], ['id'], '[]'],
    [{}, ['id'], '{}'],
    [null, ['id'], 'null'],
  ])('%j under %j is %s', async (body, output, result) => {
    expect(await readReply(body, { tool: { output } })).toEqual({ state: 'succeeded', result });
  });

  test('a path is unmatched unless it leads to a value, a null or an empty list', () => {
    const output = ['id, staus', 'buyer.name', 'notes[].text', 'items.sku', 'items[].name', 'id.x'];
    expect(listUnmatchedPaths(ORDER, output)).toEqual(['staus', 'items[].name', 'id.x']);
  });
});
