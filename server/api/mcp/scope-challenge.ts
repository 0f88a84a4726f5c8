import { isJSONRPCRequest } from '@modelcontextprotocol/server';
import { isServedByMcp } from '../../tools/resolved-tool.ts';
import type { McpCalls } from './calls.ts';
import { readArgumentsJson, type Exchange, type ExchangeDependencies } from './exchange.ts';
import { formatChallenge } from './metadata.ts';
import { findRequiredScopes } from './scopes.ts';

/**
 * Returns a 403 if `message` calls a tool for which the token lacks only scopes. This precedes the SDK, which sends the
 * status before it runs a handler. The call is proposed all the same, so that the audit log has the denial.
 */
export async function challengeMissingScopes(
  { catalog, toolResolver, rateLimits, publicUrl }: ExchangeDependencies,
  calls: McpCalls,
  exchange: Exchange,
  message: unknown,
): Promise<Response | undefined> {
  if (!isJSONRPCRequest(message) || message.method !== 'tools/call') return undefined;
  const { name, requestState, arguments: args } = message.params ?? {};
  if (typeof name !== 'string' || requestState !== undefined) return undefined;
  const { caller, requester } = exchange;
  const snapshot = catalog.current;
  const tool = toolResolver.findToolByAlias(snapshot, undefined, name);
  const scopes =
    tool && isServedByMcp(tool) && findRequiredScopes(snapshot.settings, tool, caller.identity.claims);
  if (!scopes) return undefined;

  const argsJson = readArgumentsJson(exchange, args);
  await rateLimits.countMessage(requester, caller.visitorId);
  exchange.proposedCall = await calls.proposeCall(caller, name, argsJson);
  // The rule may have changed meanwhile. A challenge would then make the client repeat a call that has started.
  if (exchange.proposedCall?.state !== 'denied') return undefined;
  const scope = scopes.join(' ');
  return Response.json(
    { error: { code: 'insufficient_scope', message: `This tool needs a token with the scopes: ${scope}.` } },
    {
      status: 403,
      headers: { 'www-authenticate': formatChallenge(publicUrl, { error: 'insufficient_scope', scope }) },
    },
  );
}
