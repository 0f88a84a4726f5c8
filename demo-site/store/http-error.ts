import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';

/** Ends the request with `status` and `{ error: message }`. Visitors read `message`, so write a full sentence. */
export function throwHttpError(status: ContentfulStatusCode, message: string): never {
  throw new HTTPException(status, { message });
}
