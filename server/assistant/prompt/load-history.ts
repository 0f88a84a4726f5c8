import { MAX_WAITING_CALLS } from '../../../protocol/limits.ts';
import { selectCalls } from '../../conversations/call-repository.ts';
import type { Call } from '../../conversations/calls/call.ts';
import { IS_NOT_PREVIEW_READ } from '../../conversations/calls/preview-reads.ts';
import { parseCallRow } from '../../conversations/calls/stored-call.ts';
import type { Entry } from '../../conversations/entries.ts';
import { parseEntryRow, selectEntries } from '../../conversations/stored-entry.ts';
import type { ConversationTransaction } from '../../conversations/transaction.ts';
import { listRowsBefore } from '../../conversations/transcript.ts';
import { prepareQuery } from '../../platform/database/prepared.ts';
import type { Tables } from '../../platform/database/tables.ts';
import { planHistory, type History } from './history.ts';
import { buildPageState } from './page-state.ts';
import { ENTRY_OVERHEAD_CHARACTERS } from './trimming.ts';

/** Rows also store what the model is not sent, such as schemas. Manual calls add rows without any model request. */
const STORED_BYTES_PER_CHARACTER = 10;
const MIN_STORED_BYTES = 2_000_000;
/** Up to this many rows are loaded without first querying their size. */
const MAX_UNMEASURED_ROWS = 8;

const queryCallsFrom = prepareQuery((db, conversationId: string, seq: number) =>
  selectCalls(db, conversationId).where('seq', '>=', seq).where(IS_NOT_PREVIEW_READ),
);
const queryEntriesFrom = prepareQuery((db, conversationId: string, seq: number) =>
  selectEntries(db, conversationId).where('seq', '>=', seq).orderBy('seq'),
);

const queryMessageBefore = prepareQuery((db, conversationId: string, seq: number) =>
  selectEntries(db, conversationId)
    .where('seq', '<', seq)
    .where('data', 'like', '{"type":"visitor"%')
    .orderBy('seq', 'desc')
    .limit(1),
);

/** Advances the start of the history if its rows are too large to load. Returns whether it moved. */
async function limitStoredHistory(
  { tx, id, lastSeq, turn }: ConversationTransaction,
  maxCharacters: number,
): Promise<boolean> {
  const { historyStartSeq, lastPromptSeq } = turn.state;
  if (lastSeq - historyStartSeq <= MAX_UNMEASURED_ROWS) return false;

  async function findFirstSeq(limitShare: number): Promise<number> {
    const maxRowCount = Math.ceil((limitShare * 4 * maxCharacters) / ENTRY_OVERHEAD_CHARACTERS);
    const { more } = await listRowsBefore(tx.db, id, lastSeq + 1, {
      size: Math.min(lastSeq + 1 - historyStartSeq, maxRowCount),
      maxBytes: limitShare * Math.max(STORED_BYTES_PER_CHARACTER * maxCharacters, MIN_STORED_BYTES),
    });
    return more;
  }

  const firstLoadableSeq = await findFirstSeq(1);
  if (firstLoadableSeq <= historyStartSeq) return false;
  // Half is kept, and the last reply if it fits, so that the start does not move again with every request.
  turn.setHistoryStart(Math.max(firstLoadableSeq, Math.min(await findFirstSeq(0.5), lastPromptSeq)));
  return true;
}

async function loadEntries(conversation: ConversationTransaction, maxCharacters: number): Promise<Entry[]> {
  const { tx, id, turn } = conversation;
  const wasLimited = await limitStoredHistory(conversation, maxCharacters);
  const { historyStartSeq } = turn.state;
  const entries = (await queryEntriesFrom(tx, id, historyStartSeq)).map(parseEntryRow);
  const firstMessage = entries.find(({ type }) => type === 'visitor');
  // The limit can fall inside a turn, so skip to the next visitor message, if there is one.
  if (wasLimited && firstMessage) {
    turn.setHistoryStart(firstMessage.seq);
    return entries.slice(entries.indexOf(firstMessage));
  }
  if (!historyStartSeq || entries[0]?.type === 'visitor') return entries;
  // The history starts inside a turn, whose message the model still has to answer.
  const messageRows = await queryMessageBefore(tx, id, historyStartSeq);
  return [...messageRows.map((row) => ({ ...parseEntryRow(row), precedesGap: true })), ...entries];
}

function listReportedCallIds(entry: Entry): string[] {
  if (entry.type === 'assistant') return entry.request?.callReports.map(({ callId }) => callId) ?? [];
  return entry.type === 'update' ? [entry.callId] : [];
}

/** Loads the calls since the start of the history, and the earlier ones that it has updates for. */
async function loadCalls(
  { tx, id, turn, cost }: ConversationTransaction,
  entries: Entry[],
): Promise<Map<string, Call>> {
  const calls = new Map<string, Call>();

  function addRows(rows: Tables['calls'][]): void {
    for (const row of rows) {
      calls.set(row.id, parseCallRow(row));
      cost.addProcessedBytes(row.data.length);
    }
  }

  if (entries.some((entry) => entry.type !== 'visitor'))
    addRows(await queryCallsFrom(tx, id, turn.state.historyStartSeq));
  const earlierCallIds = [...new Set(entries.flatMap(listReportedCallIds))]
    .filter((callId) => !calls.has(callId))
    .slice(-MAX_WAITING_CALLS);
  if (earlierCallIds.length)
    addRows(await selectCalls(tx.db, id).where('id', 'in', earlierCallIds).execute());
  return calls;
}

/** After an overflow the budget is half of what did not fit. */
function getMaxLength({ turn }: ConversationTransaction, historyCharacters: number): number {
  return Math.min(historyCharacters, (turn.state.overflow?.historyLength ?? Infinity) / 2);
}

/** Loads the history for the next model request, and advances its stored start if it exceeds its budget. */
export async function loadHistory(conversation: ConversationTransaction): Promise<History> {
  const { settings } = await conversation.getSnapshot();
  const { historyCharacters } = settings.limits;
  const entries = await loadEntries(conversation, historyCharacters);
  const { page, userId, now } = conversation;
  const history = planHistory({
    entries,
    calls: await loadCalls(conversation, entries),
    pageState: buildPageState({ page, isSignedIn: userId !== null, switches: settings, now }),
    requestSeq: conversation.lastSeq + 1,
    maxLength: getMaxLength(conversation, historyCharacters),
  });
  if (history.startSeq !== undefined) conversation.turn.setHistoryStart(history.startSeq);
  return history;
}
