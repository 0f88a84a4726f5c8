import pRetry from 'p-retry';
import type { Erasure, Subject } from '../../../protocol/admin/audit.ts';
import { parseExact } from '../../../protocol/exact-json.ts';
import { recordChanges } from '../../catalog/write-changes.ts';
import { redactVisitorDiscoveries } from '../../tools/discovery/discovery-store.ts';
import { deleteUnusedAbilityLists } from '../../conversations/ability-lists.ts';
import { parseConversationState } from '../../conversations/conversation-state.ts';
import { anonymizeCharges, selectPersonalCharges } from '../../conversations/quotas/personal-charges.ts';
import { readResultData } from '../../conversations/results/result-data.ts';
import { isMcpVisitor } from '../../conversations/visitors/mcp-callers.ts';
import type { Database } from '../../platform/database/engine.ts';
import type { Store, Transaction } from '../../platform/database/store.ts';
import { revokeVisitor } from '../../conversations/visitors/visitors.ts';
import { iterateAuditPages } from './audit-log.ts';

const selectVisitors = (db: Database, { visitor, user }: Subject) =>
  db
    .selectFrom('visitors')
    .selectAll()
    .where(visitor ? 'id' : 'user_id', '=', visitor ?? user ?? '')
    .orderBy('id');

/** The abilities last discovered on the subject's pages. A visitor who never sent a message has no other data. */
const listDiscoveredAbilities = (db: Database, { visitor, user }: Subject) =>
  db
    .selectFrom('sightings')
    .select(['name', 'at', 'detail'])
    .where((row) =>
      visitor
        ? row('visitor_id', '=', visitor)
        : row('user_id', '=', user ?? '').or(
            'visitor_id',
            'in',
            selectVisitors(db, { user }).clearSelect().clearOrderBy().select('id'),
          ),
    )
    .execute();

export const hasStoredData = async (db: Database, subject: Subject): Promise<boolean> =>
  !!(await selectVisitors(db, subject).limit(1).executeTakeFirst()) ||
  (await listDiscoveredAbilities(db, subject)).length > 0 ||
  !!(await selectPersonalCharges(db, subject).limit(1).executeTakeFirst());

const toIsoTime = (timestamp: number) => new Date(timestamp).toISOString();

/** Yields the whole data of each result that its call has only a part of. One at a time, since each can be 1 MB. */
async function* exportResultData(db: Database, visitor: string): AsyncGenerator<unknown[]> {
  const calls = db
    .selectFrom('calls')
    .innerJoin('call_results', 'call_id', 'calls.id')
    .select(['id', 'created_at'])
    .where('visitor_id', '=', visitor)
    .orderBy('created_at');
  for (const { id, created_at } of await calls.execute())
    yield [{ type: 'result', id, at: toIsoTime(created_at), data: await readResultData(db, id) }];
}

/** Yields all stored records of a visitor or user, in batches. */
export async function* exportVisitorData(db: Database, subject: Subject): AsyncGenerator<unknown[]> {
  for (const { id: visitor, user_id, claims, created_at } of await selectVisitors(db, subject).execute()) {
    yield [
      {
        type: 'visitor',
        id: visitor,
        at: toIsoTime(created_at),
        user: user_id,
        claims: parseExact(claims ?? 'null'),
      },
    ];
    const conversations = db
      .selectFrom('conversations')
      .leftJoin('ability_lists', 'ability_lists.id', 'ability_list_id')
      .selectAll('conversations')
      .select('ability_lists.data as abilities')
      .where('visitor_id', '=', visitor);
    for (const { id, updated_at, data, wake_at, page: pageText, abilities } of await conversations
      .orderBy('updated_at')
      .execute()) {
      const { title } = parseConversationState({ data, wake_at });
      const page = pageText && {
        ...(parseExact(pageText) as object),
        ...(abilities && { abilities: parseExact(abilities) }),
      };
      yield [{ type: 'conversation', id, at: toIsoTime(updated_at), visitor, title, page }];
      const entries = db.selectFrom('entries').selectAll().where('conversation_id', '=', id).orderBy('seq');
      yield (await entries.execute()).map((row) => ({
        type: 'entry',
        id: row.id,
        at: toIsoTime(row.at),
        conversation: id,
        entry: parseExact(row.data),
      }));
    }
    yield* iterateAuditPages(db, { visitor });
    yield* exportResultData(db, visitor);
    const deliveries = db.selectFrom('deliveries').selectAll().where('visitor_id', '=', visitor);
    yield (await deliveries.execute()).map((row) => ({
      type: 'delivery',
      id: row.id,
      at: toIsoTime(row.created_at),
      webhook: row.webhook,
      state: row.state,
      payload: parseExact(row.payload),
    }));
  }
  yield (await listDiscoveredAbilities(db, subject)).map(({ name, at, detail }) => ({
    type: 'sighting',
    id: name,
    at: toIsoTime(at),
    seen: parseExact(detail),
  }));
  yield (await selectPersonalCharges(db, subject).execute()).map(({ id, at, tool, measure, amount }) => ({
    type: 'quota_charge',
    id,
    at: toIsoTime(at),
    tool,
    sumArgument: parseExact(measure),
    amount,
  }));
}

const PURGE_PENDING_MESSAGE =
  'Another process, such as a backup, is reading the database, so the erased text is still in its files. The server overwrites it as soon as that process has finished.';

type ErasureCounts = Omit<Erasure, 'pending'>;

async function deleteConversation(
  { db, locksRows, publish }: Transaction,
  id: string,
  counts: ErasureCounts,
) {
  const conversation = db.selectFrom('conversations').select('id').where('id', '=', id);
  if (!(await conversation.$if(locksRows, (query) => query.forUpdate()).executeTakeFirst())) return;
  const calls = await db.deleteFrom('calls').where('conversation_id', '=', id).executeTakeFirstOrThrow();
  await db.deleteFrom('conversations').where('id', '=', id).execute();
  counts.calls += Number(calls.numDeletedRows);
  counts.conversations++;
  publish(`conversation:${id}`, { type: 'stop' });
}

const listConversations = (db: Database, visitor: string) =>
  db.selectFrom('conversations').select('id').where('visitor_id', '=', visitor).execute();

/** Also deletes any remaining conversation. The caller must hold the lock on the visitor's row. */
async function deleteVisitor(tx: Transaction, id: string, counts: ErasureCounts) {
  const { db, publish } = tx;
  for (const conversation of await listConversations(db, id))
    await deleteConversation(tx, conversation.id, counts);
  const deliveries = await db.deleteFrom('deliveries').where('visitor_id', '=', id).executeTakeFirstOrThrow();
  counts.deliveries += Number(deliveries.numDeletedRows);
  counts.visitors++;
  // The deleted calls made repeated commands idempotent, so the row stays, revoked, to reject the browser's token.
  // An MCP visitor has no such token, and its ID is derived from the user ID.
  if (isMcpVisitor(id)) await db.deleteFrom('visitors').where('id', '=', id).execute();
  else
    await db
      .updateTable('visitors')
      .set({ user_id: null, claims: null, revoked: 1, created_at: Date.now() })
      .where('id', '=', id)
      .execute();
  publish(`visitor:${id}`);
}

async function repeatWhileTrue(runBatch: () => Promise<boolean>): Promise<void> {
  let hasMore = true;
  while (hasMore) hasMore = await runBatch();
}

/** Erases all data of `subject`. After a partial failure the subject can still be found, so a retry erases the rest. */
export async function eraseVisitorData(store: Store, actor: string, subject: Subject): Promise<Erasure> {
  const counts: ErasureCounts = { visitors: 0, conversations: 0, calls: 0, deliveries: 0 };
  // One transaction per conversation, so that other requests are served in between.
  for (const visitor of await selectVisitors(store.db, subject).execute()) {
    if (!isMcpVisitor(visitor.id)) await revokeVisitor(store, visitor.id);
    for (const { id } of await listConversations(store.db, visitor.id))
      await store.transact((tx) => deleteConversation(tx, id, counts));
  }
  await repeatWhileTrue(() => store.transact((tx) => anonymizeCharges(tx, subject)));

  await store.transact(async (tx) => {
    const { db, locksRows, publish } = tx;
    // The row lock prevents these visitors from starting a conversation during the erasure.
    const visitors = await selectVisitors(db, subject)
      .$if(locksRows, (query) => query.forUpdate())
      .execute();
    for (const { id } of visitors) await deleteVisitor(tx, id, counts);
    await repeatWhileTrue(() => anonymizeCharges(tx, subject));
    const visitorIds = subject.visitor ? [subject.visitor] : visitors.map(({ id }) => id);
    await redactVisitorDiscoveries(db, visitorIds, subject.user);

    const name = subject.visitor ? 'a visitor' : 'a user';
    await recordChanges(tx, actor, [{ collection: 'erasures', name, before: counts, after: null }]);
    for (const topic of ['calls', 'conversations', 'deliveries', 'sightings'] as const) publish(topic);
  });
  // On PostgreSQL this fails if another visitor's conversation starts to use one of the lists at the same moment.
  await pRetry(() => deleteUnusedAbilityLists(store.db), { retries: 3, minTimeout: 50 });
  const isPurged = (await store.walPurge?.run()) ?? true;
  return isPurged ? counts : { ...counts, pending: PURGE_PENDING_MESSAGE };
}
