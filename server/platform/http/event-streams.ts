import type { ServerResponse } from 'node:http';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { Context } from 'hono';
import { HEARTBEAT_MS } from '../../../protocol/limits.ts';
import type { NodeEnv } from './requests.ts';
import { createSendBuffers } from './send-buffers.ts';

/** One open server-sent event stream. Writes after its end are ignored. */
export interface EventStream {
  /** For the route handler to return. */
  readonly response: Response;
  /** Sends `event` as JSON. */
  send(event: unknown): void;
  /** Sends an event that is already serialized. */
  sendText(json: string): void;
  end(): void;
  /** Calls `cleanup` when the connection closes, or at once if it has. */
  onEnd(cleanup: () => void): void;
  isEnded(): boolean;
  /** Undefined unless there is backpressure. Resolves when the buffer has drained or the client is dropped. */
  getDrain(): Promise<void> | undefined;
}

/** All event streams of this process. */
export interface EventStreams {
  readonly count: number;
  /** Sends the response headers. The stream ends at the first heartbeat after `lifetimeMs`. */
  open(context: Context<NodeEnv>, lifetimeMs: number): EventStream;
  /** Ends every stream. */
  close(): void;
}

const HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-store, no-transform',
  'x-accel-buffering': 'no',
};
const HEARTBEAT_COMMENT = ':\n\n';

/** Writes directly to the Node response, since web streams would multiply the memory of each connection. */
export function createEventStreams({ stallMs }: { stallMs: number }): EventStreams {
  const deadlines = new Map<ServerResponse, number>();
  const buffers = createSendBuffers({ stallMs });
  const heartbeatTimer = setInterval(() => {
    const now = Date.now();
    for (const [response, deadline] of deadlines) {
      if (deadline <= now) response.end();
      else buffers.write(response, HEARTBEAT_COMMENT);
    }
  }, HEARTBEAT_MS).unref();

  return {
    get count() {
      return deadlines.size;
    },

    open({ env: { outgoing } }, lifetimeMs) {
      function onEnd(cleanup: () => void): void {
        if (outgoing.closed) cleanup();
        else outgoing.once('close', cleanup);
      }
      outgoing.setMaxListeners(0).writeHead(200, HEADERS).write(HEARTBEAT_COMMENT);
      deadlines.set(outgoing, Date.now() + lifetimeMs);
      onEnd(() => deadlines.delete(outgoing));
      const sendText = (json: string) => buffers.write(outgoing, `data: ${json}\n\n`);
      return {
        response: RESPONSE_ALREADY_SENT,
        sendText,
        send: (event) => sendText(JSON.stringify(event)),
        end: () => outgoing.end(),
        onEnd,
        isEnded: () => outgoing.writableEnded || outgoing.destroyed,
        getDrain: () => buffers.getDrain(outgoing),
      };
    },

    close() {
      clearInterval(heartbeatTimer);
      for (const response of deadlines.keys()) response.end();
    },
  };
}
