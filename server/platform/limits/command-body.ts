import type { IncomingMessage } from 'node:http';
import type { Context, MiddlewareHandler } from 'hono';
import { MAX_COMMAND_BYTES } from '../../../protocol/limits.ts';
import { createRateLimitError } from '../errors.ts';
import { readBody, type NodeEnv } from '../http/requests.ts';
import { createCapacity } from './fair-share.ts';
import { BYTES_PER_POINT, type Pacer } from './pacer.ts';
import type { RateLimits } from './rate-limits.ts';

/** Bounds the memory and the parse time that the bodies of unauthenticated requests can use. */
export interface CommandBodyReader {
  /** Reads the body of a request from a widget or an MCP client, within the limits of its address. */
  readCommandBody(context: Context<NodeEnv>, address: string): Promise<string>;
  /** Must wrap every handler that calls `readCommandBody`. It releases the capacity that the body acquired. */
  releaseCommandBody: MiddlewareHandler<NodeEnv>;
}

/** A body up to this size is not delayed by the large ones of its address. */
const SMALL_BODY_BYTES = 64_000;
/** Reading a body is about a quarter of a small request's work. The rest is charged to its requester. */
const READ_POINTS = 0.25;
const DELIMITERS_PER_POINT = 1_000;
/** JSON that is denser than real schemas is also costlier in each later step, so the excess counts extra. */
const USUAL_BYTES_PER_DELIMITER = 14;
const EXCESS_WEIGHT = 4;
const IS_DELIMITER = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(',[{'.includes(String.fromCharCode(byte))),
);
/** Sized for one command from each of 100 users behind an address, on a page with 128 abilities. */
const BODY_LIMITS = { perKey: 16_000_000, total: 64_000_000 };
const MAX_QUEUE_SECONDS = 10;
const SOCKET_IDLE_MS = 60_000;

/** Dense JSON costs many times what a string of its length does, so the delimiters of values count too. */
function estimateParsePoints(body: Buffer): number {
  let delimiterCount = 0;
  for (let index = 0; index < body.length; index++)
    delimiterCount += IS_DELIMITER[body[index] as number] as number;
  const excessCount = Math.max(0, delimiterCount - body.length / USUAL_BYTES_PER_DELIMITER);
  return (
    body.length / BYTES_PER_POINT + (delimiterCount + EXCESS_WEIGHT * excessCount) / DELIMITERS_PER_POINT
  );
}

export function createCommandBodyReader({
  rateLimits,
  pacer,
}: {
  rateLimits: RateLimits;
  pacer: Pacer;
}): CommandBodyReader {
  // Separate capacities, so that large bodies can't starve small ones.
  const capacities = { small: createCapacity(() => BODY_LIMITS), large: createCapacity(() => BODY_LIMITS) };
  const releases = new WeakMap<IncomingMessage, () => void>();

  async function readCommandBody(
    { env: { incoming, outgoing } }: Context<NodeEnv>,
    address: string,
  ): Promise<string> {
    // Disconnects a client that stops sending its body, or stops reading the response.
    outgoing.setTimeout(SOCKET_IDLE_MS);
    const acquiredBytes = { small: 0, large: 0 };
    let byteCount = 0;

    function acquireCapacity(chunkBytes: number): void {
      byteCount += chunkBytes;
      const size = byteCount > SMALL_BODY_BYTES ? 'large' : 'small';
      if (!capacities[size].tryAcquire(address, chunkBytes))
        throw createRateLimitError('Too many request bytes from this address are in progress.', 1_000);
      acquiredBytes[size] += chunkBytes;
    }

    function releaseCapacity(): void {
      for (const size of ['small', 'large'] as const) {
        capacities[size].release(address, acquiredBytes[size]);
        acquiredBytes[size] = 0;
      }
    }

    let body: Buffer;
    try {
      body = await readBody(incoming, MAX_COMMAND_BYTES, acquireCapacity);
      const points = READ_POINTS + estimateParsePoints(body);
      const size = points > SMALL_BODY_BYTES / BYTES_PER_POINT ? 'large' : 'small';
      await pacer.acquire(`${size} bodies ${address}`, points, MAX_QUEUE_SECONDS);
    } catch (error) {
      releaseCapacity();
      throw error;
    } finally {
      await rateLimits.countBodyBytes(address, byteCount);
    }
    releases.set(incoming, releaseCapacity);
    return new TextDecoder().decode(body);
  }

  return {
    readCommandBody,

    async releaseCommandBody({ env: { incoming, outgoing } }, next) {
      try {
        // A command that waits keeps its parsed body in memory, even if its client has disconnected.
        await next();
      } finally {
        const release = releases.get(incoming);
        // Only an event stream has sent its headers by now, and it does not keep the body. An MCP reply can.
        if (outgoing.closed || outgoing.headersSent) release?.();
        else if (release) outgoing.once('close', release);
      }
    },
  };
}
