import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { MAX_DOCUMENT_BYTES } from '../../../protocol/limits.ts';
import { ApiError, createInvalidRequestError } from '../errors.ts';

export const createDocumentTooLargeError = (): ApiError =>
  new ApiError(413, 'too_large', `The document is larger than ${MAX_DOCUMENT_BYTES} bytes.`);

/** Decodes `source` in an encoding that YAML and JSON allow: UTF-8, or UTF-16 with a byte-order mark. */
export async function readDocumentText(source: AsyncIterable<Uint8Array>): Promise<string> {
  const chunks: Uint8Array[] = [];
  let byteCount = 0;
  for await (const chunk of source) {
    byteCount += chunk.length;
    if (byteCount > MAX_DOCUMENT_BYTES) throw createDocumentTooLargeError();
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw createInvalidRequestError('The document is not UTF-8 or UTF-16 text. Save it as UTF-8.');
  }
}
