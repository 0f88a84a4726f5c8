// Routes each tool call in a model's reply: a built-in tool runs at once, and any other call is proposed to the ledger.
import { MAX_WAITING_CALLS } from '../../protocol/limits.ts';
import { getSideEffect } from '../../protocol/policy.ts';
import type { Page } from '../../protocol/wire/commands.ts';
import type { Snapshot } from '../catalog/snapshot.ts';
import type { AddressGuard } from '../conversations/addresses/address-guard.ts';
import type { Call } from '../conversations/calls/call.ts';
import type { Ledger } from '../conversations/ledger/ledger.ts';
import type { InlineResult, ToolPart } from '../conversations/entries.ts';
import { createResultLoader } from '../conversations/results/stored-results.ts';
import { loadPage } from '../conversations/stored-page.ts';
import { addLoadedTools, EMPTY_TOOL_SET } from '../conversations/tool-set.ts';
import type { ConversationTransaction } from '../conversations/transaction.ts';
import { generateId } from '../platform/digest.ts';
import { ApiError } from '../platform/errors.ts';
import { toAlias } from '../tools/aliases.ts';
import type { BuiltInCallContext, OfferedTools } from '../tools/built-in-tool.ts';
import { isWriteTool, type ResolvedTool } from '../tools/resolved-tool.ts';
import type { ToolResolver } from '../tools/resolver.ts';
import type { ToolSearch } from '../tools/search/tool-search.ts';
import { parseArguments } from './arguments/parse-arguments.ts';
import { repairArguments } from './arguments/repair-arguments.ts';
import { toCallArguments } from './arguments/call-arguments.ts';
import type { SemanticSearch } from './embeddings/semantic-search.ts';
import type { ModelStep } from './model-step.ts';
import { storeToolSet } from './tool-selection/prepare-tools.ts';

export interface CallDispatcherDependencies {
  ledger: Ledger;
  toolResolver: ToolResolver;
  search: ToolSearch;
  semanticSearch: SemanticSearch;
}

const FIRST_OVER_LIMIT_TEXT = `Not run: one reply can make at most ${MAX_WAITING_CALLS} calls. Make the rest again after these have ended.`;
const LATER_OVER_LIMIT_TEXT = 'Not run: over the limit on calls.';
const UNREAD_DEFINITION_TEXT =
  'Not run yet: you had not seen this tool’s whole definition. It is loaded now. Read it, and call the tool again if the call is still right.';

function toErrorResult({ code, message }: ApiError): InlineResult {
  const retryHint = code === 'invalid_args' ? ' Correct them, and call it again.' : '';
  return { isSuccess: false, text: `Not run. ${message}${retryHint}` };
}

/** `page` is the page that the model was shown. */
function createBuiltInContext(
  { toolResolver, search, semanticSearch }: CallDispatcherDependencies,
  conversation: ConversationTransaction,
  snapshot: Snapshot,
  page: Page | undefined,
): BuiltInCallContext {
  const visitor = { ...conversation.getPolicyContext().visitor, context: page?.context ?? {} };
  let offeredTools: OfferedTools | undefined;
  return {
    loadResult: createResultLoader(toolResolver, conversation),
    snapshot,
    findOfferedTool: (name) => toolResolver.findOfferedTool(snapshot, page, visitor, name),
    rankSemantically: (tools, query) => semanticSearch.rankTools(conversation, tools, query),
    loadTools(tools, isFull) {
      if (!tools.length) return;
      const loadedTools = tools.map(({ name }) => ({ name, isFull }));
      storeToolSet(
        conversation,
        addLoadedTools(conversation.turn.state.toolSet ?? EMPTY_TOOL_SET, loadedTools),
      );
    },
    listOfferedTools() {
      // Every call in the reply gets the same arrays, so the search indexes the page only once.
      if (offeredTools) return offeredTools;
      search.deferUntilIndexed(snapshot);
      conversation.recordToolSearch();
      offeredTools = {
        tools: toolResolver.listOfferedCatalogTools(snapshot, visitor),
        abilities: toolResolver.listOfferedAbilities(snapshot, page, visitor),
      };
      return offeredTools;
    },
  };
}

/** Sets `callId` or `inlineResult` on each of `parts`, and returns the calls that were added to the ledger. */
export async function dispatchToolCalls(
  dependencies: CallDispatcherDependencies,
  conversation: ConversationTransaction,
  step: ModelStep,
  parts: ToolPart[],
  addressGuard: AddressGuard,
): Promise<Call[]> {
  const { ledger, toolResolver } = dependencies;
  const snapshot = await conversation.getSnapshot();
  const requestPage = step.pageReference && (await loadPage(conversation.tx, step.pageReference)).page;
  // If another tab became active during the request, policy uses the page that the model was shown.
  const policyContext = conversation.getPolicyContext(
    conversation.activeTab === step.tab ? {} : { page: requestPage },
  );
  const builtInContext = createBuiltInContext(dependencies, conversation, snapshot, requestPage);
  const initialToolSet = conversation.turn.state.toolSet ?? EMPTY_TOOL_SET;

  function findTool(name: string): ResolvedTool | undefined {
    return (
      toolResolver.findToolByAlias(snapshot, policyContext.page, name) ??
      toolResolver.findToolByAlias(snapshot, requestPage, name)
    );
  }

  /** The model may have guessed the parameters of a tool that was unsent or shortened, so it gets the definition. */
  function loadAfterInvalidArgs(name: string): void {
    const tool = step.describedToolNames && builtInContext.findOfferedTool(name);
    if (tool) builtInContext.loadTools([tool], true);
  }

  /** An omitted sentence may restrict a write. A tool that is too long to be whole even when loaded is exempt. */
  function isUnreadWrite(tool: ResolvedTool): boolean {
    if (!isWriteTool(tool) || (step.describedToolNames?.includes(toAlias(tool.name)) ?? true)) return false;
    const wasLoaded = initialToolSet.loadedTools.some(({ name, isFull }) => isFull && name === tool.name);
    return !wasLoaded && !!builtInContext.findOfferedTool(tool.name);
  }

  /** Returns undefined if it sets `inlineResult`. */
  async function dispatchPart(part: ToolPart, callId: string): Promise<Call | undefined> {
    const builtInTool =
      step.builtInToolNames.includes(part.name) &&
      toolResolver.findBuiltInTool(snapshot, requestPage, part.name);
    if (builtInTool) {
      const { args } = repairArguments(parseArguments(part.input), builtInTool.inputSchema);
      const { text } = await builtInTool.execute(args, builtInContext);
      part.inlineResult = { isSuccess: true, text };
      return undefined;
    }
    const tool = findTool(part.name);
    if (!tool) throw new ApiError(404, 'not_found', 'There is no tool with that name here.');
    if (isUnreadWrite(tool)) {
      builtInContext.loadTools([tool], true);
      part.inlineResult = { isSuccess: false, text: UNREAD_DEFINITION_TEXT };
      return undefined;
    }
    const { argsJson, omittedNames } = toCallArguments(conversation, tool, step.provider, part.input);
    const addressWarning = await addressGuard.checkCall(argsJson, tool.inputSchema);
    const call = await ledger.proposeCall(
      conversation,
      { id: callId, tool, argsJson, via: 'model', tab: step.tab, replySeq: step.seq, addressWarning },
      policyContext,
    );
    part.callId = call.id;
    if (omittedNames.length && getSideEffect(call.permission) !== 'read')
      part.omittedArgumentNames = omittedNames;
    return call;
  }

  // The calls of one step have the same timestamp, so lists order them by id.
  const callIds = parts.map(() => generateId()).sort();
  const calls: Call[] = [];
  let isLimitReported = false;
  for (const [index, part] of parts.entries()) {
    if (isLimitReported || index >= MAX_WAITING_CALLS) {
      part.inlineResult = {
        isSuccess: false,
        text: isLimitReported ? LATER_OVER_LIMIT_TEXT : FIRST_OVER_LIMIT_TEXT,
      };
      isLimitReported = true;
      continue;
    }
    try {
      const call = await dispatchPart(part, callIds[index]!);
      if (call) calls.push(call);
      isLimitReported = call?.reason === 'too_many';
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      part.inlineResult = toErrorResult(error);
      if (error.code === 'invalid_args') loadAfterInvalidArgs(part.name);
    }
  }
  return calls;
}
