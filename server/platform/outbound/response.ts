import type { Dispatcher } from 'undici';
import { decompressBody } from './decompress.ts';

/** Counts decoded bytes. It bounds callers that have no lower limit, such as a model SDK that reads an error body. */
export const MAX_RESPONSE_BYTES = 64_000_000;

const NULL_BODY_STATUSES = [204, 205, 304];

/** Converts undici's response to a standard one, whose body is decompressed and errors past `maxBytes`. */
export function toResponse(
  { statusCode: status, headers: rawHeaders, body }: Dispatcher.ResponseData,
  maxBytes = MAX_RESPONSE_BYTES,
): Response {
  // The body's reader receives its errors. Without a listener, an error in an unread body would end the process.
  body.on('error', () => {});
  const headers = new Headers(
    Object.entries(rawHeaders).flatMap(([name, values = []]) =>
      [values].flat().map((value) => [name, value] as [string, string]),
    ),
  );
  if (NULL_BODY_STATUSES.includes(status)) {
    void body.dump();
    return new Response(null, { status, headers });
  }
  const chunks = decompressBody(body, headers.get('content-encoding') ?? '', maxBytes);
  const stream = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        try {
          const { done, value } = await chunks.next();
          if (done) controller.close();
          else controller.enqueue(value);
        } catch (error) {
          body.destroy();
          throw error;
        }
      },
      async cancel() {
        // First, because `return` waits for a pending read.
        body.destroy();
        await chunks.return();
      },
    },
    // No read-ahead: a caller that needs only the status is unaffected by a corrupt body.
    { highWaterMark: 0 },
  );
  return new Response(stream, { status, headers });
}
