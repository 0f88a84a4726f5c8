// undici's fetch accepts a truncated compressed stream as complete, and its decompress interceptor is experimental
// and rejects raw deflate. So node:zlib is called directly.
import { pipeline, type Transform } from 'node:stream';
import { createBrotliDecompress, createInflateRaw, createUnzip } from 'node:zlib';

export const ACCEPT_ENCODING = 'gzip, deflate, br';

const SUPPORTED_ENCODING = /^((x-)?gzip|deflate|br)$/;
/** Each encoding allocates a decoder. curl and undici have the same limit. */
const MAX_ENCODINGS = 5;

type Chunks = AsyncGenerator<Uint8Array, void>;

function createDecoder(encoding: string, [firstByte = 0]: Uint8Array): Transform {
  if (encoding === 'br') return createBrotliDecompress();
  // Some servers omit the zlib header that "deflate" requires.
  if (encoding === 'deflate' && (firstByte & 0x0f) !== 8) return createInflateRaw();
  return createUnzip();
}

async function* decodeChunks(source: Chunks, encoding: string): Chunks {
  // An empty body is valid in any encoding, as in the response to a HEAD request.
  const first = await source.next();
  if (first.done) return;
  const decoder = createDecoder(encoding, first.value);
  decoder.write(first.value);
  // An error on either side destroys the decoder, which rejects this iteration.
  yield* pipeline(source, decoder, () => {});
}

async function* limitBytes(source: AsyncIterable<Uint8Array>, maxBytes: number): Chunks {
  let byteCount = 0;
  for await (const chunk of source) {
    byteCount += chunk.length;
    if (byteCount > maxBytes) throw new RangeError(`Response body exceeds ${maxBytes} bytes.`);
    yield chunk;
  }
}

/** Decodes `body` on demand. Throws if it is truncated or corrupt, or exceeds `maxBytes` at any stage of decoding. */
export async function* decompressBody(
  body: AsyncIterable<Uint8Array>,
  contentEncoding: string,
  maxBytes: number,
): Chunks {
  const encodings = contentEncoding
    .toLowerCase()
    .split(/\s*,\s*/)
    .filter((encoding) => SUPPORTED_ENCODING.test(encoding));
  if (encodings.length > MAX_ENCODINGS)
    throw new RangeError(`Content-Encoding lists more than ${MAX_ENCODINGS} encodings.`);
  yield* encodings.reduceRight(
    (source, encoding) => limitBytes(decodeChunks(source, encoding), maxBytes),
    limitBytes(body, maxBytes),
  );
}
