// Loads a stored result for a model to read again.
import { getResultBudget } from '../../../protocol/results/fit-result.ts';
import { getHiddenReason } from '../../../protocol/policy.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import type { Database } from '../../platform/database/engine.ts';
import { ApiError } from '../../platform/errors.ts';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import type { StoredResult } from '../../tools/results/read-stored-result.ts';
import { selectCalls } from '../call-repository.ts';
import { evaluateCallMode } from '../calls/call-mode.ts';
import type { Call } from '../calls/call.ts';
import { IS_NOT_PREVIEW_READ } from '../calls/preview-reads.ts';
import { parseCallRow } from '../calls/stored-call.ts';
import type { PolicyContext } from '../policy-context.ts';
import type { ConversationTransaction } from '../transaction.ts';
import { MAX_INTEGER_COLUMN } from '../transcript.ts';
import { getResultReader } from './record-result.ts';
import { readResultData } from './result-data.ts';
import { getFullArgsJson } from '../calls/bound-arguments.ts';

/** Each read parses up to MAX_STORED_RESULT_LENGTH characters while the conversation is locked. */
const MAX_READS_PER_REPLY = 4;

/** The work of one read, in bytes: its data is parsed twice, as a JSON string and as a tree. */
export const getReadBytes = ({ data }: StoredResult): number => 2 * data.length;

/** Returns the tool of `call` as it is now. An ability is found even after the visitor has left its page. */
export function findCallTool(
  toolResolver: ToolResolver,
  snapshot: Snapshot,
  page: PolicyContext['page'],
  { kind, toolName: name, permission }: Call,
): ResolvedTool | undefined {
  const tool =
    toolResolver.findTool(snapshot, page, name) ??
    (kind === 'ability'
      ? toolResolver.resolveAbility(snapshot, { name, description: '', permission })
      : undefined);
  return tool?.kind === kind ? tool : undefined;
}

/** Returns why current policy forbids reading the result of `call`, in words for a model. */
export function findUnreadableReason(
  tool: ResolvedTool | undefined,
  { settings }: Snapshot,
  { visitor }: PolicyContext,
  call: Call,
): string | undefined {
  if (!tool || getHiddenReason(settings, tool, visitor))
    return 'The tool that gave this result is no longer available.';
  if (evaluateCallMode(tool, visitor, getFullArgsJson(call)).mode === 'never')
    return 'The site no longer allows the call that gave this result.';
  // Its output mapping may now withhold fields that the stored data has.
  if (call.kind !== 'ability' && tool.getFingerprint() !== call.fingerprint)
    return 'The tool has changed since it gave this result, which can’t be read now.';
  return undefined;
}

/** Throws an `ApiError`, whose message is for a model, if the result of `call` may not be read under current policy. */
export function assertResultReadable(
  toolResolver: ToolResolver,
  snapshot: Snapshot,
  context: PolicyContext,
  call: Call,
): void {
  const tool = findCallTool(toolResolver, snapshot, context.page, call);
  const reason = findUnreadableReason(tool, snapshot, context, call);
  if (reason) throw new ApiError(403, 'forbidden', reason);
}

/** Throws an `ApiError` if `call` has no data. */
export async function loadStoredResult(db: Database, snapshot: Snapshot, call: Call): Promise<StoredResult> {
  const data = call.resultDetails?.reduction ? await readResultData(db, call.id) : call.result;
  if (!data) throw new ApiError(404, 'not_found', `That call has no result. Its state is: ${call.state}.`);
  return {
    data,
    facts: call.resultDetails?.facts ?? {},
    reader: getResultReader(call),
    budget: getResultBudget(snapshot.settings.limits.historyCharacters),
  };
}

/** Creates `BuiltInCallContext.loadResult` for one model reply. It finds only the calls of `conversation`. */
export function createResultLoader(
  toolResolver: ToolResolver,
  conversation: ConversationTransaction,
): (seq: number) => Promise<StoredResult> {
  let readCount = 0;
  return async (seq) => {
    if (++readCount > MAX_READS_PER_REPLY)
      throw new ApiError(
        429,
        'rate_limited',
        `One reply can read at most ${MAX_READS_PER_REPLY} results. Read the rest in the next one.`,
      );
    const { db } = conversation.tx;
    const row = await selectCalls(db, conversation.id)
      .where('seq', '=', Math.min(seq, MAX_INTEGER_COLUMN))
      .where(IS_NOT_PREVIEW_READ)
      .executeTakeFirst();
    if (!row)
      throw new ApiError(
        404,
        'not_found',
        `There is no result ${seq}. Use the number that a shortened result gives.`,
      );
    const call = parseCallRow(row);
    const snapshot = await conversation.getSnapshot();
    assertResultReadable(toolResolver, snapshot, conversation.getPolicyContext(), call);
    const result = await loadStoredResult(db, snapshot, call);
    conversation.cost.addProcessedBytes(getReadBytes(result));
    return result;
  };
}
