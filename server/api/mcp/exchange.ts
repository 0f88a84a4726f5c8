import { isDeepStrictEqual } from 'node:util';
import { CLIENT_CAPABILITIES_META_KEY, inputRequired, Server } from '@modelcontextprotocol/server';
import { ProtocolError, ProtocolErrorCode, type ServerContext } from '@modelcontextprotocol/server';
import type { CallToolResult, InputRequiredResult } from '@modelcontextprotocol/server';
import type { Logger } from 'pino';
import { toObject, toText } from '../../../protocol/display/schema.ts';
import { parseExact, stringifyExact } from '../../../protocol/exact-json.ts';
import { findAuthTimeProblem } from '../../../protocol/step-up.ts';
import { Args } from '../../../protocol/wire/commands.ts';
import type { RateLimits } from '../../platform/limits/rate-limits.ts';
import { toAlias } from '../../tools/aliases.ts';
import { isServedByMcp } from '../../tools/resolved-tool.ts';
import type { Call } from '../../conversations/calls/call.ts';
import { isPreviewReadPending } from '../../conversations/calls/preview-state.ts';
import { BYTES_PER_POINT } from '../../platform/limits/pacer.ts';
import type { Requester } from '../../platform/limits/requesters.ts';
import { packageVersion } from '../../platform/package-root.ts';
import { createInvalidRequestError, parseInput, ApiError, quoteInput } from '../../platform/errors.ts';
import type { McpCaller } from '../../conversations/visitors/mcp-callers.ts';
import type { McpCalls } from './calls.ts';
import {
  getConfirmationInstructions,
  getStepUpInstructions,
  type ConfirmationDependencies,
} from './confirmation.ts';
import {
  canElicit,
  isConfirmation,
  buildElicitationParams,
  generateElicitationId,
  isElicitingSession,
} from './elicitation.ts';
import { readSelectedResult, type ResultReadDependencies } from './read-result.ts';
import { createErrorResult, toCallToolResult } from './results.ts';
import { OUTCOME_TOOL, paginateTools } from './tools.ts';

export interface ExchangeDependencies extends ConfirmationDependencies, ResultReadDependencies {
  rateLimits: RateLimits;
  log: Logger;
}

/** The context of one HTTP request, gathered before the SDK reads it. */
export interface Exchange {
  caller: McpCaller;
  address: string;
  requester: Requester;
  sessionId: string | undefined;
  /** The unparsed body, since the SDK's copy has numbers beyond double precision rounded. */
  rawBody: string;
  /** The call that this request has created already, if any. */
  proposedCall?: Call;
}

/** Validates the arguments of a `tools/call` request, and returns them as JSON with exact numbers. */
export function readArgumentsJson({ rawBody }: Exchange, parsedArgs: unknown): string {
  parseInput(Args, parsedArgs ?? {});
  return stringifyExact(toObject(toObject(toObject(parseExact(rawBody)).params).arguments));
}

const isSameJson = (a: string, b: string) => isDeepStrictEqual(parseExact(a), parseExact(b));

/** Creates the MCP server that handles one request. `isModernRevision` selects how it elicits a confirmation. */
export function createExchangeServer(
  dependencies: ExchangeDependencies,
  calls: McpCalls,
  exchange: Exchange,
  isModernRevision: boolean,
): Server {
  const { catalog, toolResolver, rateLimits, pacer, log } = dependencies;
  const { caller, address, requester } = exchange;
  const server = new Server({ name: 'syncanix', version: packageVersion }, { capabilities: { tools: {} } });

  /** The call that a `tools/call` request creates, polls or confirms. Undefined if there is no tool with the alias `name`. */
  async function resolveCall(
    name: string,
    parsedArgs: unknown,
    { mcpReq }: ServerContext,
  ): Promise<Call | undefined> {
    if (exchange.proposedCall) return exchange.proposedCall;
    const argsJson = readArgumentsJson(exchange, parsedArgs);
    const polledCall =
      name === OUTCOME_TOOL.name
        ? await calls.getCall(caller.visitorId, toText(toObject(parsedArgs).call))
        : undefined;

    const elicitedCallId = mcpReq.requestState<string>();
    if (elicitedCallId !== undefined) {
      const call = await calls.getCall(caller.visitorId, elicitedCallId).catch((error: unknown) => {
        if (!(error instanceof ApiError && error.status === 404)) throw error;
        throw new ProtocolError(
          ProtocolErrorCode.InvalidParams,
          'There is no such call: requestState is not valid.',
        );
      });
      const isSameCall = polledCall
        ? polledCall.id === call.id
        : toAlias(call.toolName) === name && isSameJson(call.argsJson, argsJson);
      if (!isSameCall)
        throw createInvalidRequestError('Not run: this is not the call that the user was asked about.');
      const response = mcpReq.inputResponses?.confirm;
      return response ? calls.decideCall(call, isConfirmation(response), caller) : call;
    }
    if (polledCall) return polledCall;
    await rateLimits.countMessage(requester, caller.visitorId);
    return calls.proposeCall(caller, name, argsJson);
  }

  /** Returns undefined if the client's token can confirm `call`. An elicitation can't sign the user in again. */
  function findStepUpInstructions(call: Call): string | undefined {
    const { maxAuthAgeSeconds } = call;
    const authTime = caller.identity.claims.auth_time;
    return maxAuthAgeSeconds && findAuthTimeProblem(authTime, maxAuthAgeSeconds, Date.now())
      ? getStepUpInstructions(dependencies, call)
      : undefined;
  }

  /** Elicits a confirmation if `call` needs one, waits for it if it is running, and otherwise reports its state. */
  async function respondToCall(
    call: Call,
    context: ServerContext,
  ): Promise<CallToolResult | InputRequiredResult> {
    const { mcpReq } = context;
    pacer.charge(requester, (call.argsJson.length + (call.result?.length ?? 0)) / BYTES_PER_POINT);
    const waitForOutcome = () => calls.waitForOutcome(call, mcpReq.signal, exchange.rawBody.length);
    if (!call.needsConfirmation)
      return toCallToolResult(call.state === 'running' ? await waitForOutcome() : call);
    const stepUpInstructions = findStepUpInstructions(call);
    if (stepUpInstructions) return toCallToolResult(call, stepUpInstructions);
    const capabilities = toObject(mcpReq.envelope)[CLIENT_CAPABILITIES_META_KEY];
    if (!(isModernRevision ? canElicit(capabilities) : isElicitingSession(exchange.sessionId)))
      return toCallToolResult(call, getConfirmationInstructions(dependencies, call));

    if (isPreviewReadPending(call))
      return respondToCall(await calls.waitForPreview(call, mcpReq.signal, exchange.rawBody.length), context);

    const params = buildElicitationParams(call);
    pacer.charge(requester, params.message.length / BYTES_PER_POINT);
    if (isModernRevision)
      return inputRequired({
        inputRequests: { confirm: inputRequired.elicit(params) },
        requestState: call.id,
      });
    await server.transport?.send(
      { jsonrpc: '2.0', id: generateElicitationId(call), method: 'elicitation/create', params },
      { relatedRequestId: mcpReq.id },
    );
    const latestCall = await waitForOutcome();
    return toCallToolResult(latestCall, findStepUpInstructions(latestCall));
  }

  server.setRequestHandler('tools/list', async ({ params }) => {
    const offeredTools = toolResolver.listOfferedTools(catalog.current, undefined, {
      claims: caller.identity.claims,
      context: {},
    });
    const { page, size } = paginateTools(offeredTools.filter(isServedByMcp), params?.cursor);
    await pacer.acquire(requester, size / BYTES_PER_POINT);
    return page;
  });

  server.setRequestHandler('tools/call', async ({ params }, context) => {
    try {
      const call = await resolveCall(params.name, params.arguments, context);
      const selectedResult =
        call && params.name === OUTCOME_TOOL.name
          ? await readSelectedResult(dependencies, exchange, call, params.arguments)
          : undefined;
      if (call) return selectedResult ?? (await respondToCall(call, context));
    } catch (error) {
      if (error instanceof ProtocolError) throw error;
      if (error instanceof ApiError) {
        if (error.code === 'slow_schema') await rateLimits.penalizeAddress(address);
        return createErrorResult(error.message);
      }
      // Replaced, because the SDK would send the internal error's message to the client.
      log.error({ err: error, tool: quoteInput(params.name) }, 'MCP tools/call failed');
      throw new ProtocolError(
        ProtocolErrorCode.InternalError,
        'The server failed. The call may have been made.',
      );
    }
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'There is no such tool.');
  });

  return server;
}
