import { sql, type RawBuilder } from 'kysely';
import type { LiveTopic } from '../../../protocol/admin/live.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import type { Conversations } from '../../conversations/conversations.ts';
import type { Store } from '../../platform/database/store.ts';
import { deleteUnusedAbilityLists } from '../../conversations/ability-lists.ts';
import { ignoreNotFound } from '../../platform/errors.ts';
import { redactDiscoveriesBefore } from '../../tools/discovery/discovery-store.ts';
import { DAY_MS } from './audit-log.ts';

export const RETENTION_INTERVAL_MS = 60_000;
/** Time limit of one run. A large backlog is deleted over several runs, so that it cannot delay a shutdown. */
const MAX_RUN_MS = 10_000;
const BATCH_SIZE = 200;

export interface RetentionDependencies {
  store: Store;
  catalog: Catalog;
  conversations: Conversations;
}

/** The expired rows of one table. */
interface ExpiryRule {
  table: string;
  /** The primary key's columns. Defaults to `id`. */
  key?: string;
  /** Published after a deletion, so that the console reloads. */
  topic: LiveTopic;
  where: RawBuilder<unknown>;
}

/** Child tables precede their parents, so that no batch triggers a long cascading delete. */
const getExpiryRules = (cutoff: number): ExpiryRule[] => [
  // Retention counts from `ended_at`, so open calls are kept and the visitor has time to see the outcome.
  { table: 'calls', topic: 'calls', where: sql`created_at < ${cutoff} and ended_at < ${cutoff}` },
  { table: 'entries', key: 'conversation_id, seq', topic: 'conversations', where: sql`at < ${cutoff}` },
  {
    table: 'conversations',
    topic: 'conversations',
    where: sql`updated_at < ${cutoff} and wake_at is null
      and not exists (select 1 from calls where conversation_id = conversations.id)`,
  },
  { table: 'deliveries', topic: 'deliveries', where: sql`created_at < ${cutoff} and next_at is null` },
  {
    table: 'visitors',
    topic: 'conversations',
    where: sql`created_at < ${cutoff} and not exists (select 1 from conversations where visitor_id = visitors.id)
      and not exists (select 1 from deliveries where visitor_id = visitors.id)`,
  },
  // The console lists changes together with calls.
  { table: 'changes', topic: 'calls', where: sql`at < ${cutoff}` },
];

/** Deletes data older than the `retentionDays` setting. Safe to run on several servers concurrently. */
export async function applyRetention({
  store,
  catalog,
  conversations,
}: RetentionDependencies): Promise<void> {
  const retentionDays = (await catalog.refresh()).settings.retentionDays;
  if (retentionDays === null) return;
  const deadline = Date.now() + MAX_RUN_MS;

  const deleteBatch = ({ table, key = 'id', topic, where }: ExpiryRule) =>
    store.transact(async ({ db, locksRows, publish }) => {
      const tableName = sql.table(table);
      const columns = sql.raw(key);
      const lock = sql.raw(locksRows ? 'for update skip locked' : '');
      const { rows } = await sql<
        Record<string, unknown>
      >`select ${columns} from ${tableName} where ${where} limit ${BATCH_SIZE} ${lock}`.execute(db);
      if (!rows.length) return rows;
      // `where` is repeated, since another transaction may have committed between the selection and the lock.
      const keys = sql.join(rows.map((row) => sql`(${sql.join(Object.values(row))})`));
      await sql`delete from ${tableName} where (${columns}) in (${keys}) and ${where}`.execute(db);
      publish(topic);
      return rows;
    });

  /** The title is taken from the first message, so it expires with the entry whose `seq` is 1. */
  const clearConversationTitle = (id: string) =>
    conversations
      .update(id, {}, (conversation) => {
        conversation.clearTitle();
      })
      .catch(ignoreNotFound);

  const cutoff = Date.now() - retentionDays * DAY_MS;
  await redactDiscoveriesBefore(store.db, cutoff);
  let deletedCount = 0;
  for (const rule of getExpiryRules(cutoff)) {
    while (Date.now() < deadline) {
      const rows = await deleteBatch(rule);
      await Promise.all(
        rows
          .filter(({ seq }) => seq === 1)
          .map((row) => clearConversationTitle(row.conversation_id as string)),
      );
      deletedCount += rows.length;
      if (rows.length < BATCH_SIZE) break;
    }
  }
  if (!deletedCount) return;
  await deleteUnusedAbilityLists(store.db);
  await store.walPurge?.run();
}
