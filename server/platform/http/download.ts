import { pipeline } from 'node:stream/promises';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { Context } from 'hono';
import type { Logger } from '../logger.ts';
import type { NodeEnv } from './requests.ts';

export const DOWNLOAD_CONTENT_TYPES = { csv: 'text/csv; charset=utf-8', jsonl: 'application/x-ndjson' };

/** Streams `chunks` as an attachment. An error resets the connection, so that a partial file can't appear complete. */
export async function sendDownload(
  { env: { outgoing } }: Context<NodeEnv>,
  { name, format, log }: { name: string; format: keyof typeof DOWNLOAD_CONTENT_TYPES; log: Logger },
  chunks: AsyncIterable<string>,
): Promise<Response> {
  outgoing.writeHead(200, {
    'content-type': DOWNLOAD_CONTENT_TYPES[format],
    'content-disposition': `attachment; filename="${name}-${new Date().toISOString().slice(0, 10)}.${format}"`,
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
  });
  async function* resetOnFailure(): AsyncGenerator<string> {
    try {
      yield* chunks;
    } catch (error) {
      // Over HTTP/1.0, which nginx uses upstream by default, a normal close would mark the end of the file.
      outgoing.socket?.resetAndDestroy();
      throw error;
    }
  }
  await pipeline(resetOnFailure(), outgoing).catch((error: NodeJS.ErrnoException) => {
    // Logged here: the app's error handler would try to send a second response.
    if (error.code !== 'ERR_STREAM_PREMATURE_CLOSE')
      log.error({ err: error, download: name }, 'An export failed');
  });
  return RESPONSE_ALREADY_SENT;
}
