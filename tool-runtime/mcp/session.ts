import { StreamableHTTPClientTransport, type Client, type FetchLike } from '@modelcontextprotocol/client';
import { REDIRECTED_TO_PAGE_MESSAGE } from '../http/status.ts';
import { DeliveryError, withDeadline, type RequestChannel } from '../relay/channel.ts';
import { connectMcpClient } from './connect.ts';

/** A response often contains its result twice, as text and as structured content. */
const MAX_RESPONSE_BYTES = 16_000_000;
const TERMINATE_TIMEOUT_MS = 2_000;

/** The call that is using a session. Each call has its own credentials and deadline. */
export interface McpCallContext {
  channel: RequestChannel;
  headers?: Record<string, string>;
  controller: AbortController;
  /** The latest response to a POST. */
  response?: Response;
  /** The first request since this was last unset. */
  firstRequest?: Promise<Response>;
}

export class ResponseTooLargeError extends Error {}

export interface McpSession {
  client: Client;
  /** False once a GET has opened an event stream, as the SSE transport and a resumed call do. It must not outlive its call. */
  readonly isReusable: boolean;
  /** Whether the server assigned a session ID. */
  hasId(): boolean;
  /** Makes later requests use the credentials and deadline of `context`. */
  setContext(context: McpCallContext): void;
  /** Terminates the session on the server, ignoring failure, and closes the client. */
  close(): Promise<void>;
}

function limitResponseSize(response: Response, callController: AbortController) {
  let remainingBytes = MAX_RESPONSE_BYTES;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      remainingBytes -= chunk.length;
      if (remainingBytes >= 0) controller.enqueue(chunk);
      else
        callController.abort(
          new ResponseTooLargeError(`The reply is larger than ${MAX_RESPONSE_BYTES / 1e6} MB.`),
        );
    },
  });
  // A browser gives a 204 response an empty body, which the Response constructor rejects.
  return response.body && response.status !== 204
    ? new Response(response.body.pipeThrough(counter), response)
    : response;
}

/** Connects with the official client, in the newest protocol revision that the server supports. */
export async function openMcpSession(url: URL, initialContext: McpCallContext): Promise<McpSession> {
  let context = initialContext;
  let hasOpenedStream = false;

  const sendRequest: FetchLike = async (input, { method = 'GET', ...init } = {}) => {
    const callContext = context;
    if (method === 'GET') hasOpenedStream = true;
    const headers = new Headers([...Object.entries(callContext.headers ?? {}), ...new Headers(init.headers)]);
    const { signal } = callContext.controller;
    const request = callContext.channel.fetch(String(input), {
      method,
      headers,
      body: init.body,
      signal,
    });
    callContext.firstRequest ??= request;
    const response = await request;
    if (method === 'POST') callContext.response = response;
    if (response.redirected && /html/i.test(response.headers.get('content-type') ?? '')) {
      await response.body?.cancel();
      throw new DeliveryError(REDIRECTED_TO_PAGE_MESSAGE, { unsent: false, final: true });
    }
    return limitResponseSize(response, callContext.controller);
  };

  const client = await connectMcpClient(url, sendRequest, initialContext.controller.signal);
  const streamable = client.transport instanceof StreamableHTTPClientTransport ? client.transport : undefined;

  return {
    client,
    get isReusable() {
      return !hasOpenedStream;
    },
    hasId: () => !!streamable?.sessionId,
    setContext(nextContext) {
      context = nextContext;
    },
    async close() {
      const lastContext = context;
      // The call has ended, so its policy no longer applies.
      const channel = { ...lastContext.channel, trace: undefined, isStillAllowed: async () => true };
      await withDeadline(channel, TERMINATE_TIMEOUT_MS, async (controller) => {
        context = { channel, controller, headers: lastContext.headers };
        await streamable?.terminateSession();
      }).catch(() => {});
      await client.close();
      lastContext.controller.abort();
    },
  };
}
