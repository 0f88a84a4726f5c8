import { isReduced, type FittedResult } from '../../../protocol/results/fit-result.ts';
import {
  countItems,
  describeResult,
  getChatReader,
  type ResultReader,
} from '../../../protocol/results/model-text.ts';
import { mergeOmissions } from '../../../protocol/results/omissions.ts';
import type { StorageBudget } from '../../platform/limits/storage-budget.ts';
import type { Call } from '../calls/call.ts';
import type { ConversationTransaction } from '../transaction.ts';
import type { PreparedOutcome } from './prepare-result.ts';
import { deleteResultData, insertResultData } from './result-data.ts';

export const MCP_OUTCOME_TOOL_NAME = 'get-call-outcome';

/** A smaller result is stored even past the daily storage limit. */
const SMALL_RESULT_BYTES = 1_000;
const RESULT_NOT_STORED = '[The result was not stored: this visitor has reached the daily storage limit.]';
/** Whole data is stored only if this much of the requester's share remains, so that it can't block their messages. */
const RESERVED_BYTES = 1_000_000;

export const getResultReader = ({ via, id, seq }: Call): ResultReader =>
  via === 'mcp' ? { toolName: MCP_OUTCOME_TOOL_NAME, args: { call: id } } : getChatReader(seq);

/** A map that was shortened to one or two entries no longer looks like one, so its omission identifies it. */
function findMainList({ text, omissions: [omission] }: FittedResult): ReturnType<typeof countItems> {
  const list = countItems(text);
  const isInShortenedMap =
    omission?.unit === 'items' && (!list || list.path.startsWith(omission.path && `${omission.path}.`));
  return isInShortenedMap ? { path: omission.path, count: omission.keptCount } : list;
}

/** Sets the result of `call` and freezes its text for the model. Data that the row lacks is stored beside it. */
export async function recordResult(
  storageBudget: StorageBudget,
  conversation: ConversationTransaction,
  call: Call,
  { data, facts, summary, modelSummary }: PreparedOutcome,
): Promise<void> {
  const canStore = (byteCount: number) =>
    storageBudget.hasCapacity(conversation.tx, conversation.requester, byteCount);
  // A late result replaces that of an `unknown` call.
  if (call.resultDetails?.reduction) await deleteResultData(conversation, call.id);
  call.result = data && summary.text;
  call.resultDetails = undefined;

  const rowBytes = Buffer.byteLength(summary.text + (facts ? JSON.stringify(facts) : ''));
  if (call.runsOn !== 'server' && rowBytes >= SMALL_RESULT_BYTES && !(await canStore(rowBytes))) {
    call.result = RESULT_NOT_STORED;
    return;
  }
  if (!facts && !isReduced(summary) && modelSummary === summary) return;

  const dataJson = isReduced(summary) ? JSON.stringify(data) : undefined;
  // Nothing can read the rest of a preview read's data later.
  const isDataStored =
    !!dataJson && !call.previewOf && (await canStore(Buffer.byteLength(dataJson) + RESERVED_BYTES));
  if (isDataStored) await insertResultData(conversation, call.id, dataJson);
  const isDataLost = !!dataJson && !isDataStored;
  const { lacksEmptyFields, hasAbbreviations, omissions } = summary;
  const hasCounts = facts?.totalCount !== undefined || !!facts?.omissions || omissions.length > 0;
  call.resultDetails = {
    facts: isDataLost ? { ...facts, omissions: mergeOmissions(facts?.omissions, omissions) } : (facts ?? {}),
    reduction: isDataStored ? { lacksEmptyFields, hasAbbreviations, omissions } : undefined,
    mainList: hasCounts ? findMainList(summary) : undefined,
    modelNotes: describeResult(
      modelSummary,
      facts ?? {},
      call.kind,
      isDataLost ? undefined : getResultReader(call),
    ),
    modelData: modelSummary === summary ? undefined : modelSummary.text,
  };
}
