import { sql, type InferResult } from 'kysely';
import type { z } from 'zod';
import { ConversationQuery, ConversationView, Transcript } from '../../../protocol/admin/conversations.ts';
import type { List } from '../../../protocol/admin/lists.ts';
import { selectCalls } from '../../conversations/call-repository.ts';
import { parseCallRow, toCallRow } from '../../conversations/calls/stored-call.ts';
import { selectEntries } from '../../conversations/stored-entry.ts';
import { parseConversationState } from '../../conversations/conversation-state.ts';
import { loadItemsBefore, toItems } from '../../conversations/transcript.ts';
import type { Database } from '../../platform/database/engine.ts';
import { buildCursorCondition, paginateByTime, parseTimeCursor } from '../../platform/database/paging.ts';
import { createNotFoundError } from '../../platform/errors.ts';
import { type CallScope, getVisibleCall } from './visible-calls.ts';

const TRANSCRIPT_PAGE_SIZE = 200;
/** How many sequence numbers before and after a call its transcript covers. */
const CALL_CONTEXT = { before: 30, after: 10 };

interface TranscriptRange {
  /** Exclusive upper bound on `seq`. */
  before: number;
  size: number;
  /** Omits the arguments, input schema, preview and result of each call, which a visitor can make large. */
  isBrief?: boolean;
}

const selectConversations = (db: Database) =>
  db
    .selectFrom('conversations')
    .innerJoin('visitors', 'visitors.id', 'conversations.visitor_id')
    .select(['conversations.id', 'visitor_id', 'user_id', 'updated_at', 'data', 'wake_at']);

type ConversationRow = InferResult<ReturnType<typeof selectConversations>>[number];

const toConversationView = (row: ConversationRow): ConversationView => ({
  id: row.id,
  title: parseConversationState(row).title,
  visitor: row.visitor_id,
  user: row.user_id,
  updatedAt: new Date(row.updated_at).toISOString(),
});

/** As `loadItemsBefore`, but drops the large fields of each call before its arguments are parsed. */
async function loadBriefItemsBefore(
  db: Database,
  id: string,
  before: number,
  { size }: { size: number },
): Promise<Omit<Transcript, 'conversation'>> {
  const startSeq = Math.max(1, before - size);
  const isInRange = sql<boolean>`seq >= ${startSeq} and seq < ${before}`;
  const entries = await selectEntries(db, id).where(isInRange).execute();
  const calls = (await selectCalls(db, id).where(isInRange).execute()).map((row) =>
    toCallRow(
      { ...parseCallRow(row), argsJson: '{}', inputSchema: undefined, preview: undefined, result: undefined },
      row.rev,
    ),
  );
  return { items: toItems(entries, calls), more: startSeq > 1 ? startSeq : 0 };
}

async function readTranscriptRange(
  db: Database,
  id: string,
  { before, size, isBrief }: TranscriptRange,
): Promise<Transcript> {
  const row = await selectConversations(db).where('conversations.id', '=', id).executeTakeFirst();
  if (!row) throw createNotFoundError('Conversation', id);
  const end = Math.min(before, parseConversationState(row).lastSeq + 1);
  const loadItems = isBrief ? loadBriefItemsBefore : loadItemsBefore;
  const { items, more } = await loadItems(db, id, end, { size });
  const visibleItems = items.filter((item) => item.type !== 'call' || !item.previewOf);
  return { conversation: toConversationView(row), items: visibleItems, more };
}

/** Reads one page of conversations, most recently updated first. */
export async function listConversationViews(
  db: Database,
  { visitor, user, limit, cursor }: z.infer<typeof ConversationQuery>,
): Promise<List<ConversationView>> {
  let query = selectConversations(db).where(
    buildCursorCondition(parseTimeCursor(cursor), 'updated_at', 'conversations.id'),
  );
  if (visitor) query = query.where('visitor_id', '=', visitor);
  if (user) query = query.where('user_id', '=', user);
  const rows = await query
    .orderBy('updated_at', 'desc')
    .orderBy('conversations.id', 'desc')
    .limit(limit + 1)
    .execute();
  return paginateByTime(rows.map(toConversationView), limit, ({ updatedAt, id }) => ({
    at: Date.parse(updatedAt),
    id,
  }));
}

/** Reads the page of a conversation that ends before the sequence number `before`; by default, the last page. */
export function readTranscript(db: Database, id: string, before = Infinity): Promise<Transcript> {
  return readTranscriptRange(db, id, { before, size: TRANSCRIPT_PAGE_SIZE });
}

/** Reads the items around a call. Unless `scope` is `all`, nothing outside `CALL_CONTEXT` is disclosed. */
export async function readCallTranscript(
  db: Database,
  scope: CallScope,
  callId: string,
  { isBrief }: { isBrief?: boolean },
): Promise<Transcript> {
  const { conversationId, seq } = await getVisibleCall(db, scope, callId);
  const transcript = await readTranscriptRange(db, conversationId, {
    before: seq + CALL_CONTEXT.after + 1,
    size: CALL_CONTEXT.before + CALL_CONTEXT.after + 1,
    isBrief,
  });
  if (scope === 'all') return transcript;
  return {
    // The title is taken from the first message, which may be outside the range.
    conversation: { ...transcript.conversation, title: '' },
    items: transcript.items.filter((item) => item.seq >= seq - CALL_CONTEXT.before),
    more: 0,
  };
}
