// Selects the protocol revision and the transport. Only handshake requests are repeated here, never a tool call.
import {
  Client,
  InsufficientScopeError,
  isJSONRPCRequest,
  isJSONRPCResultResponse,
  ProtocolError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type FetchLike,
  type JSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import { isDeliveryFailure, raceWithAbort } from '../relay/channel.ts';

/** The code of the JSON-RPC error that is generated locally when a response ends without a reply to its request. */
export const NO_REPLY_CODE = -1_000_001;
export const NO_REPLY_MESSAGE = 'The MCP server ended its response without a valid reply.';

/** What a server answers to a request of a transport or a revision that it does not implement. */
const MISMATCH_STATUSES = [400, 404, 405];
const COMPLETE_RESULT_FIELDS = ['content', 'structuredContent', 'tools'];
const INCOMPLETE_RESULT_FIELDS = ['inputRequests', 'requestState', 'task', 'taskId'];

const createHttpError = (status: number): SdkHttpError =>
  new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, `HTTP ${status}`, { status });

const isMismatch = (error: unknown): boolean =>
  error instanceof SdkHttpError && MISMATCH_STATUSES.includes(error.status);

/**
 * Whether an older server may have failed the `server/discover` probe because it does not know that method. In a
 * browser, a delivery failure can be a CORS policy that does not list the probe's `Mcp-Method` header.
 */
function isProbeRejection(error: unknown): boolean {
  if (error instanceof SdkHttpError) return error.status === 403 || error.status >= 500;
  return isDeliveryFailure(error) && !error.unsent && !error.final;
}

/** Adds to the SDK's transport: a request never waits for a reply that can't arrive, and a rejected probe falls back. */
function createStreamableTransport(
  url: URL,
  sendRequest: FetchLike,
  onProbeRejection: (error: unknown) => void,
) {
  let lastResponse: Response | undefined;
  const transport = new StreamableHTTPClientTransport(url, {
    redirectPolicy: 'follow',
    async fetch(input, init) {
      // Server-initiated messages are not used, so the GET that would open their stream is answered locally.
      if (init?.method === 'GET' && !new Headers(init.headers).has('last-event-id'))
        return new Response(null, { status: 405 });
      lastResponse = await sendRequest(input, init);
      return lastResponse;
    },
  });
  const sendMessage = transport.send.bind(transport);
  transport.send = async (message, options) => {
    if (!isJSONRPCRequest(message)) return sendMessage(message, options);
    // The client ignores this error if it has the reply, and answers it with `initialize` if the request is the probe.
    const reportNoReply = () =>
      transport.onmessage?.({
        jsonrpc: '2.0',
        id: message.id,
        error: { code: NO_REPLY_CODE, message: NO_REPLY_MESSAGE },
      });
    lastResponse = undefined as Response | undefined;
    try {
      await sendMessage(message, { ...options, onRequestStreamEnd: reportNoReply });
      const isStreaming = /^text\/event-stream/i.test(lastResponse?.headers.get('content-type') ?? '');
      if (!isStreaming || lastResponse?.status === 202) reportNoReply();
    } catch (error) {
      if (error instanceof InsufficientScopeError) throw createHttpError(403);
      if (message.method !== 'server/discover') throw error;
      if (isProbeRejection(error)) onProbeRejection(error);
      else if (!lastResponse?.ok) throw error;
      reportNoReply();
    }
  };
  return transport;
}

/**
 * Revision 2026-07-28 requires `resultType`, and the SDK rejects a result without it. The server has run the tool by
 * then, so a result that has the fields of a complete one counts as complete, as it does in earlier revisions.
 */
function addResultType(message: JSONRPCMessage): JSONRPCMessage {
  if (!isJSONRPCResultResponse(message)) return message;
  const { result } = message;
  const isComplete =
    COMPLETE_RESULT_FIELDS.some((field) => field in result) &&
    !INCOMPLETE_RESULT_FIELDS.some((field) => field in result);
  return isComplete ? { ...message, result: { resultType: 'complete', ...result } } : message;
}

async function connectClient(
  transport: Transport,
  mode: 'auto' | 'legacy',
  signal: AbortSignal,
): Promise<Client> {
  // The empty logger keeps the MCP server's text out of the console.
  const client = new Client({ name: 'syncanix', version: '1' }, { versionNegotiation: { mode }, logger: {} });
  try {
    await raceWithAbort(signal, client.connect(transport, { signal }));
    const deliverMessage = transport.onmessage;
    if (client.getProtocolEra() === 'modern')
      transport.onmessage = (message) => deliverMessage?.(addResultType(message));
    return client;
  } catch (error) {
    await transport.close();
    throw error;
  }
}

/** Connects with the SSE transport of the first revision. Throws `postError` if the server has no such endpoint. */
function connectOverSse(
  url: URL,
  sendRequest: FetchLike,
  signal: AbortSignal,
  postError: unknown,
): Promise<Client> {
  // The SDK's transport reduces a failed request to a message, without its status or its cause.
  let requestError: unknown;
  const transport = new SSEClientTransport(url, {
    async fetch(input, init) {
      try {
        const response = await sendRequest(input, init);
        if (response.ok) return response;
        await response.body?.cancel();
        throw createHttpError(response.status);
      } catch (error) {
        requestError = error;
        throw error;
      }
    },
  });
  return connectClient(transport, 'legacy', signal).catch(() => {
    throw requestError && !isMismatch(requestError) && !signal.aborted ? requestError : postError;
  });
}

/** Tries `server/discover`, then `initialize`, and then the SSE transport. */
export async function connectMcpClient(
  url: URL,
  sendRequest: FetchLike,
  signal: AbortSignal,
): Promise<Client> {
  let probeError: unknown;
  const transport = createStreamableTransport(url, sendRequest, (error) => (probeError = error));
  try {
    return await connectClient(transport, 'auto', signal);
  } catch (error) {
    // A server of only the current revision rejects both fallbacks, so the probe's failure is the cause.
    if (isMismatch(error)) return connectOverSse(url, sendRequest, signal, probeError ?? error);
    throw error instanceof ProtocolError ? (probeError ?? error) : error;
  }
}
