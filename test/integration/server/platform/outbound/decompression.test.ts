import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { createOutbound } from '../../../../../server/platform/outbound/outbound.ts';
import { closeAfterTest } from '../../../../support/assistant.ts';
import {
  COMPRESSION_FORMATS,
  LARGE_TEXT,
  repeatForever,
  sendCompressed,
  type CompressionFormat,
} from '../../../../support/compression.ts';
import { startBackend } from '../../../../support/http.ts';

async function startOrigin(
  respond: (response: ServerResponse) => unknown,
  fetchName: 'fetch' | 'jwksFetch' = 'fetch',
) {
  const disconnected = Promise.withResolvers<unknown>();
  const { host, url } = closeAfterTest(
    await startBackend((_, response) => {
      disconnected.resolve(once(response, 'close'));
      return respond(response);
    }),
  );
  const outbound = closeAfterTest(
    createOutbound({ getSettings: () => ({ outboundDomains: [] }), privateHosts: [host] }),
  );
  const fetch = outbound[fetchName];
  return { request: (init?: RequestInit) => fetch(url, init), disconnected: disconnected.promise };
}

async function* sendThenStall(text: string) {
  yield text;
  await new Promise(() => {});
}

const readChunk = async (reader: ReadableStreamDefaultReader<Uint8Array>) =>
  new TextDecoder().decode((await reader.read()).value);

describe.each(Object.keys(COMPRESSION_FORMATS) as CompressionFormat[])('%s', (format) => {
  const [encoding, createCompressor] = COMPRESSION_FORMATS[format];
  const headers = { 'content-encoding': encoding };
  const compressText = (text: string) => buffer(createCompressor().end(text));

  test('a body of many chunks decodes', async () => {
    const { request } = await startOrigin((response) => sendCompressed(response, format, [LARGE_TEXT]));
    expect(await (await request()).text()).toBe(LARGE_TEXT);
  });

  test('a body that arrives one byte at a time decodes', async () => {
    const { request } = await startOrigin(async (response) => {
      response.writeHead(200, headers);
      for (const byte of await compressText('größe ☃')) {
        response.write(Buffer.of(byte));
        await setImmediate();
      }
      response.end();
    });
    expect(await (await request()).text()).toBe('größe ☃');
  });

  test('each event of a stream is readable before the next is sent', async () => {
    const firstRead = Promise.withResolvers<void>();
    async function* generateEvents() {
      yield 'data: 1\n\n';
      await firstRead.promise;
      yield 'data: 2\n\n';
    }
    const { request } = await startOrigin((response) => sendCompressed(response, format, generateEvents()));
    const reader = (await request()).body!.getReader();
    expect(await readChunk(reader)).toBe('data: 1\n\n');
    firstRead.resolve();
    expect(await readChunk(reader)).toBe('data: 2\n\n');
    expect((await reader.read()).done).toBe(true);
  });

  test('cancelling during a pending read closes the connection', async () => {
    const origin = await startOrigin((response) => sendCompressed(response, format, sendThenStall('start')));
    const reader = (await origin.request()).body!.getReader();
    expect(await readChunk(reader)).toBe('start');
    const pendingRead = reader.read();
    await setImmediate();
    await reader.cancel();
    expect((await pendingRead).done).toBe(true);
    await origin.disconnected;
  });

  test('cancelling under backpressure closes the connection', async () => {
    const origin = await startOrigin((response) =>
      sendCompressed(response, format, repeatForever(LARGE_TEXT)),
    );
    const reader = (await origin.request()).body!.getReader();
    expect((await reader.read()).done).toBe(false);
    await reader.cancel();
    await origin.disconnected;
  });

  test('aborting in mid-body rejects the read and closes the connection', async () => {
    const origin = await startOrigin((response) => sendCompressed(response, format, sendThenStall('start')));
    const controller = new AbortController();
    const reader = (await origin.request({ signal: controller.signal })).body!.getReader();
    await reader.read();
    controller.abort();
    await expect(reader.read()).rejects.toMatchObject({ name: 'AbortError' });
    await origin.disconnected;
  });

  test.each(['end', 'destroy'] as const)('a body truncated by %s() is an error', async (terminate) => {
    const truncated = (await compressText(LARGE_TEXT)).subarray(0, 100_000);
    const { request } = await startOrigin((response) =>
      response.writeHead(200, headers).write(truncated, () => response[terminate]()),
    );
    await expect((await request()).text()).rejects.toMatchObject({
      code: terminate === 'end' ? 'Z_BUF_ERROR' : 'UND_ERR_SOCKET',
    });
  });

  test('decoding stops at the size limit and closes the connection', async () => {
    const origin = await startOrigin(
      (response) => sendCompressed(response, format, repeatForever(' '.repeat(1e6))),
      'jwksFetch',
    );
    await expect((await origin.request()).text()).rejects.toThrow('exceeds 1000000 bytes');
    await origin.disconnected;
  });

  test('the response to HEAD is empty', async () => {
    const { request } = await startOrigin((response) => response.writeHead(200, headers).end());
    expect(await (await request({ method: 'HEAD' })).text()).toBe('');
  });
});

test('the size is limited by default', async () => {
  const { request } = await startOrigin((response) =>
    sendCompressed(response, 'gzip', repeatForever(' '.repeat(1e6))),
  );
  await expect((await request()).body!.pipeTo(new WritableStream())).rejects.toThrow(
    'exceeds 64000000 bytes',
  );
});

test.each([
  ['GZIP, br', brotliCompressSync(gzipSync(LARGE_TEXT))],
  [['gzip', 'gzip'], gzipSync(gzipSync(LARGE_TEXT))],
  ['identity', LARGE_TEXT],
])('Content-Encoding %j decodes', async (encoding, body) => {
  const { request } = await startOrigin((response) =>
    response.writeHead(200, { 'content-encoding': encoding as string }).end(body),
  );
  expect(await (await request()).text()).toBe(LARGE_TEXT);
});

test('more than five encodings are an error', async () => {
  const { request } = await startOrigin((response) =>
    response.writeHead(200, { 'content-encoding': Array(6).fill('gzip').join() }).end('x'),
  );
  await expect((await request()).text()).rejects.toThrow('more than 5 encodings');
});
