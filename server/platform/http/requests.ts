import type { IncomingMessage } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import { isDeeperThan } from '../../../protocol/json.ts';
import { ApiError, createInvalidRequestError } from '../errors.ts';

/** The Hono environment of every route: `context.env` has Node's request and response. */
export interface NodeEnv {
  Bindings: HttpBindings;
}

const MAX_BODY_DEPTH = 128;

export const getBearerToken = ({ req }: Context): string | undefined =>
  /^Bearer +(.+)$/i.exec(req.header('authorization') ?? '')?.[1];

const createBodyTooLargeError = (maxBytes: number) =>
  new ApiError(413, 'too_large', `The request is larger than ${maxBytes} bytes.`);

/** Reads the body of `request`, or throws 413 past `maxBytes`. `onChunk` can throw an ApiError to stop the read. */
export async function readBody(
  request: IncomingMessage,
  maxBytes: number,
  onChunk?: (chunkBytes: number) => void,
): Promise<Buffer> {
  if (Number(request.headers['content-length']) > maxBytes) throw createBodyTooLargeError(maxBytes);
  const chunks: Buffer[] = [];
  // Content-Length may be absent, so the bytes are also counted as they arrive.
  let byteCount = 0;
  try {
    // The socket must stay open for the error response.
    for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      byteCount += chunk.length;
      if (byteCount > maxBytes) throw createBodyTooLargeError(maxBytes);
      onChunk?.(chunk.length);
      chunks.push(chunk);
    }
  } catch (error) {
    if (error instanceof ApiError) throw error;
    throw createInvalidRequestError(`The request body was truncated after ${byteCount} bytes.`);
  }
  return Buffer.concat(chunks);
}

export async function readBodyText(context: Context<NodeEnv>, maxBytes: number): Promise<string> {
  return new TextDecoder().decode(await readBody(context.env.incoming, maxBytes));
}

function hasMoreValuesThan(root: unknown, maxValues: number): boolean {
  const values = [root];
  for (const value of values) {
    if (typeof value !== 'object' || value === null) continue;
    const children = Array.isArray(value) ? value : Object.values(value);
    if (values.length + children.length > maxValues) return true;
    values.push(...children);
  }
  return false;
}

/** Parses `text` within limits on its depth and its number of values. An empty body is `{}`. */
export function parseJsonBody(text: string, maxValues = Infinity): unknown {
  let body: unknown;
  try {
    body = JSON.parse(text || '{}');
  } catch (error) {
    // The parser's own message quotes the text, which may contain a secret.
    const position = / at position \d+/.exec((error as Error).message)?.[0] ?? '';
    throw createInvalidRequestError(`The body is not valid JSON${position}.`);
  }
  if (maxValues < text.length && hasMoreValuesThan(body, maxValues))
    throw new ApiError(413, 'too_large', `The request contains more than ${maxValues} JSON values.`);
  if (isDeeperThan(body, MAX_BODY_DEPTH))
    throw createInvalidRequestError(`The body is nested more than ${MAX_BODY_DEPTH} deep.`);
  return body;
}
