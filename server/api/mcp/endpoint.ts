import {
  createMcpHandler,
  isInitializeRequest,
  isJSONRPCRequest,
  isJSONRPCResponse,
  METHOD_NOT_FOUND,
} from '@modelcontextprotocol/server';
import { MAX_COMMAND_VALUES } from '../../../protocol/limits.ts';
import { createInvalidRequestError } from '../../platform/errors.ts';
import { parseJsonBody } from '../../platform/http/requests.ts';
import type { McpCalls } from './calls.ts';
import { parseElicitationId, isConfirmation, generateSessionId } from './elicitation.ts';
import { createExchangeServer, type Exchange, type ExchangeDependencies } from './exchange.ts';
import { challengeMissingScopes } from './scope-challenge.ts';

/** Handles one JSON-RPC message from an authenticated user, in any supported protocol revision. */
export type McpEndpoint = (request: Request, exchange: Exchange) => Promise<Response>;

export function createMcpEndpoint(dependencies: ExchangeDependencies, calls: McpCalls): McpEndpoint {
  const handler = createMcpHandler(({ authInfo, era }) =>
    createExchangeServer(dependencies, calls, authInfo?.extra?.exchange as Exchange, era === 'modern'),
  );

  return async (request, exchange) => {
    const { caller, rawBody } = exchange;
    const message = parseJsonBody(rawBody, MAX_COMMAND_VALUES);
    if (Array.isArray(message)) throw createInvalidRequestError('Send one JSON-RPC message in each request.');

    const decidedCallId = isJSONRPCResponse(message) && parseElicitationId(message.id);
    if (decidedCallId) {
      const call = await calls.getCall(caller.visitorId, decidedCallId);
      await calls.decideCall(call, 'result' in message && isConfirmation(message.result), caller);
      return new Response(null, { status: 202 });
    }

    // The server sends no notifications, so a subscription would only occupy a socket.
    if (isJSONRPCRequest(message) && message.method === 'subscriptions/listen') {
      const error = { code: METHOD_NOT_FOUND, message: 'Method not found' };
      return Response.json({ jsonrpc: '2.0', id: message.id, error }, { status: 404 });
    }

    const challenge = await challengeMissingScopes(dependencies, calls, exchange, message);
    if (challenge) return challenge;

    const response = await handler.fetch(request, {
      parsedBody: message,
      authInfo: { token: '', clientId: '', scopes: [], extra: { exchange } },
    });
    const sessionId = isInitializeRequest(message) && generateSessionId(message.params.capabilities);
    if (sessionId) response.headers.set('mcp-session-id', sessionId);
    return response;
  };
}
