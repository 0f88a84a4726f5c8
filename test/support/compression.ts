import { createHash } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { constants, createBrotliCompress, createDeflate, createDeflateRaw, createGzip } from 'node:zlib';

/** By format: the Content-Encoding, and a compressor that flushes each write, as a proxy does for a stream. */
export const COMPRESSION_FORMATS = {
  gzip: ['gzip', () => createGzip({ flush: constants.Z_SYNC_FLUSH })],
  deflate: ['deflate', () => createDeflate({ flush: constants.Z_SYNC_FLUSH })],
  'raw deflate': ['deflate', () => createDeflateRaw({ flush: constants.Z_SYNC_FLUSH })],
  brotli: [
    'br',
    () =>
      createBrotliCompress({
        flush: constants.BROTLI_OPERATION_FLUSH,
        params: { [constants.BROTLI_PARAM_QUALITY]: 2 },
      }),
  ],
} as const;

export type CompressionFormat = keyof typeof COMPRESSION_FORMATS;

/** 256 kB with a compression ratio of only 2, so that the compressed body spans several socket reads. */
export const LARGE_TEXT = createHash('shake256', { outputLength: 128_000 }).update('seed').digest('hex');

/** Streams `parts` compressed, with a flush after each. Resolves when the response ends or the client disconnects. */
export async function sendCompressed(
  response: ServerResponse,
  format: CompressionFormat,
  parts: Iterable<string> | AsyncIterable<string>,
  { contentType = 'application/json', status = 200 } = {},
): Promise<void> {
  const [encoding, createCompressor] = COMPRESSION_FORMATS[format];
  response.writeHead(status, { 'content-type': contentType, 'content-encoding': encoding });
  await pipeline(parts, createCompressor(), response).catch(() => {});
}

export function* repeatForever(text: string): Generator<string> {
  for (;;) yield text;
}
