import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { parseJsonBody, readBody } from '../../../../../server/platform/http/requests.ts';

const createRequest = (chunks: Iterable<Buffer>, headers = {}) =>
  Object.assign(Readable.from(chunks), { headers }) as IncomingMessage;

test('readBody accepts a body of exactly maxBytes', async () => {
  expect(String(await readBody(createRequest([Buffer.from('ab'), Buffer.from('cd')]), 4))).toBe('abcd');
});

test.each([
  ['its Content-Length', [], { 'content-length': '5' }],
  ['its chunks', [Buffer.from('abc'), Buffer.from('de')], {}],
])('readBody rejects a body that exceeds maxBytes by %s', async (_, chunks, headers) => {
  await expect(readBody(createRequest(chunks, headers), 4)).rejects.toMatchObject({ status: 413 });
});

test('readBody reports a stream error as a 400', async () => {
  function* generateChunks() {
    yield Buffer.from('ab');
    throw new Error('aborted');
  }
  await expect(readBody(createRequest(generateChunks()), 4)).rejects.toMatchObject({
    status: 400,
    message: expect.stringContaining('truncated'),
  });
});

test('parseJsonBody reads an empty body as {}, and does not quote invalid JSON', () => {
  expect(parseJsonBody('')).toEqual({});
  expect(() => parseJsonBody('{"token": secret}')).toThrow(
    /^The body is not valid JSON( at position \d+)?\.$/,
  );
});

test('parseJsonBody limits the number of values and the depth', () => {
  expect(parseJsonBody('[1,2]', 3)).toEqual([1, 2]);
  expect(() => parseJsonBody('[1,2,3]', 3)).toThrow('more than 3 JSON values');
  expect(() => parseJsonBody('['.repeat(200) + ']'.repeat(200))).toThrow('more than 128 deep');
});
