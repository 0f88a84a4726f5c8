// Loads the earlier results from which a call's IDs get their names.
import { parseForDisplay } from '../../../protocol/exact-json.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { RecordName } from '../../../protocol/wire/call-details.ts';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import { selectCalls } from '../call-repository.ts';
import type { Call } from '../calls/call.ts';
import { parseCallRow } from '../calls/stored-call.ts';
import type { PolicyContext } from '../policy-context.ts';
import { readResultData } from '../results/result-data.ts';
import { findCallTool, findUnreadableReason } from '../results/stored-results.ts';
import type { ConversationTransaction } from '../transaction.ts';
import type { EarlierCall } from './candidates.ts';
import { matchRecordNames } from './match-names.ts';
import { getKindIndex } from './record-kinds.ts';
import { listReferences } from './references.ts';
import { getFullArgsJson } from '../calls/bound-arguments.ts';

const MAX_EARLIER_CALLS = 20;
const MAX_WHOLE_RESULTS = 2;
/** No further call is read once this many characters have been. */
const MAX_READ_LENGTH = 300_000;
/** Searching JSON for records costs this many times as much as parsing it. */
const SEARCH_COST_FACTOR = 5;

function parseResult(text: string): unknown {
  try {
    return parseForDisplay(text);
  } catch {
    // Plain text has no records.
    return undefined;
  }
}

/** Returns the names of the records whose IDs are in `argsJson`, or undefined if the earlier results give none. */
export async function findRecordNames(
  toolResolver: ToolResolver,
  conversation: ConversationTransaction,
  { tool, argsJson }: { tool: ResolvedTool; argsJson: string },
  context: PolicyContext,
): Promise<RecordName[] | undefined> {
  const { tx, cost } = conversation;
  const snapshot = await conversation.getSnapshot();
  const kinds = getKindIndex(toolResolver.listRemoteTools(snapshot), tool.system);
  const invocation = { tool, args: parseForDisplay(argsJson) as JsonObject };
  const references = listReferences(invocation, kinds);
  if (!references.length) return undefined;

  const rows = await selectCalls(tx.db, conversation.id)
    .where('state', 'in', ['succeeded', 'unknown'])
    .orderBy('seq', 'desc')
    .limit(MAX_EARLIER_CALLS)
    .execute();
  const earlierCalls: EarlierCall[] = [];
  let readLength = 0;
  let wholeResultCount = 0;

  /** The model may have read on in a shortened result. */
  async function loadResultText({ id, result = '', resultDetails }: Call): Promise<string> {
    if (!resultDetails?.reduction?.omissions.length || ++wholeResultCount > MAX_WHOLE_RESULTS) return result;
    const text = (await readResultData(tx.db, id)) ?? result;
    cost.addProcessedBytes(text.length);
    if (readLength + text.length > MAX_READ_LENGTH) return result;
    readLength += text.length;
    return text;
  }

  for (const row of rows) {
    cost.addProcessedBytes(row.data.length);
    if (readLength > MAX_READ_LENGTH) continue;
    readLength += row.data.length;
    const call = parseCallRow(row);
    const earlierTool = findCallTool(toolResolver, snapshot, context.page, call);
    if (!earlierTool) continue;
    const isReadable =
      call.state === 'succeeded' && !findUnreadableReason(earlierTool, snapshot, context, call);
    const text = isReadable ? await loadResultText(call) : '';
    const hasId = references.some(({ id }) => text.includes(id));
    cost.addProcessedBytes(SEARCH_COST_FACTOR * (call.argsJson.length + (hasId ? text.length : 0)));
    earlierCalls.push({
      tool: earlierTool,
      args: parseForDisplay(getFullArgsJson(call)) as JsonObject,
      data: hasId ? parseResult(text) : undefined,
      isFromBrowser: call.runsOn !== 'server',
    });
  }
  cost.addProcessedBytes(SEARCH_COST_FACTOR * argsJson.length);
  const names = matchRecordNames(invocation, references, earlierCalls, kinds);
  return names.length ? names : undefined;
}
