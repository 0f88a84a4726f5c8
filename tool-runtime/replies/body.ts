import { parse as parseContentType } from 'content-type';
import { decodeBuffer } from 'encoding-sniffer';
import { readJsonReply, type JsonReply } from './json-reply.ts';

/** Applies after decompression. */
const MAX_BODY_BYTES = 8_000_000;
const BYTE_ORDER_MARK_LENGTH = 3;

export interface ResponseBody {
  text: string;
  /** In lowercase and without parameters. Empty if the response states none. */
  mediaType: string;
  /** The body exceeded the limit, and the rest was not read. */
  isTruncated: boolean;
  jsonReply?: JsonReply;
}

async function readBytes({ body }: Response): Promise<{ bytes: Uint8Array; isTruncated: boolean }> {
  const reader = body?.getReader();
  const chunks: Uint8Array[] = [];
  let byteCount = 0;
  while (reader && byteCount <= MAX_BODY_BYTES) {
    const { value: chunk } = await reader.read();
    if (!chunk) break;
    chunks.push(chunk);
    byteCount += chunk.length;
  }
  const isTruncated = byteCount > MAX_BODY_BYTES;
  if (isTruncated) await reader?.cancel();
  const bytes = new Uint8Array(byteCount);
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return { bytes: bytes.subarray(0, MAX_BODY_BYTES), isTruncated };
}

/** Reads and decodes the body, up to `MAX_BODY_BYTES`. Rejects if the stream fails. */
export async function readResponseBody(response: Response): Promise<ResponseBody> {
  const { bytes, isTruncated } = await readBytes(response);
  const { type: mediaType, parameters } = parseContentType(response.headers.get('content-type') ?? '', {
    comma: true,
  });
  // Despite its type, the function needs only a Uint8Array.
  const text = decodeBuffer(bytes as Parameters<typeof decodeBuffer>[0], {
    transportLayerEncodingLabel: parameters.charset,
    defaultEncoding: 'utf-8',
    // A `<meta charset>` inside a JSON string declares nothing.
    maxBytes: mediaType.includes('json') ? BYTE_ORDER_MARK_LENGTH : undefined,
  });
  return {
    text,
    mediaType,
    isTruncated,
    jsonReply: isTruncated ? undefined : readJsonReply(text, mediaType),
  };
}
