// A restored database lacks everything that happened after its backup, so no call or turn that is open in it may
// continue. The recovery consists of several transactions, each idempotent on any server. From the first to the last,
// the `recovering` flag makes every other read of the catalog fail, so no call or turn starts.
import { sql } from 'kysely';
import { UNDO_WINDOW_MS } from '../../../protocol/limits.ts';
import type { ConversationTransaction } from '../../conversations/transaction.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import { discardRestoredTokens } from '../../catalog/token-rows.ts';
import { saveCall } from '../../conversations/ledger/save-call.ts';
import { transitionCall } from '../../conversations/calls/transitions.ts';
import type { Conversations } from '../../conversations/conversations.ts';
import { raiseAlert } from '../../platform/outbox/alerts.ts';
import { ignoreNotFound, ApiError } from '../../platform/errors.ts';
import type { Logger } from '../../platform/logger.ts';
import type { QuerySource } from '../../platform/database/engine.ts';
import type { Store, Transaction } from '../../platform/database/store.ts';
import { applyAttempt } from '../webhooks/delivery-log.ts';
import type { RestoreDetector } from './detector.ts';

export interface RecoveryDependencies {
  store: Store;
  catalog: Catalog;
  conversations: Conversations;
  log: Logger;
}

export interface Recovery {
  /** Does nothing unless the database is restored, or its recovery is unfinished. */
  run(): Promise<void>;
  /** Whether `source` is one of the recovery's transactions, which may read the catalog. */
  ownsTransaction(source: QuerySource): boolean;
}

const AUDIT_ACTOR = 'restore';
const RECOVERY_BATCH_SIZE = 8;
/** Browsers have seen revisions that the backup lacks, and would ignore changes that reused their numbers. */
const SKIPPED_REVISIONS = 100_000;
const ALERT_MESSAGE =
  'All tools were paused. Calls that were open in the backup may have run since, and now have an unknown outcome: check them under Activity against your own systems. Quotas don’t count the calls that began after the backup. Later changes to settings, tools and the team are lost, and so are later erasures. Repeat those, then resume.';
const DELIVERY_ERROR = 'Not sent: the database was restored, and the receiver may already have this event.';
const RECOVERED_TABLES = [
  'calls',
  'conversations',
  'entries',
  'visitors',
  'deliveries',
  'records',
  'links',
  'connection_tokens',
];

/** pg_restore adds a table's primary key after its rows. Rows that arrived after the recovery would not be recovered. */
async function assertRestoreFinished({ db, dialect }: QuerySource): Promise<void> {
  if (dialect !== 'postgres') return;
  const { rows } = await sql`select 1 from pg_constraint
    where contype = 'p' and conrelid = any(${RECOVERED_TABLES}::regclass[])`.execute(db);
  if (rows.length < RECOVERED_TABLES.length)
    throw new ApiError(503, 'unavailable', 'The database is still being restored.');
}

async function isRecovering({ db }: QuerySource): Promise<boolean> {
  const { recovering } = await db.selectFrom('database_state').select('recovering').executeTakeFirstOrThrow();
  return !!recovering;
}

/**
 * Finds the conversations with a turn in progress, an open call, or a call within its undo window. Maps each ID to
 * the IDs of its calls within that window.
 */
async function findActiveConversations({ db }: QuerySource): Promise<Map<string, string[]>> {
  const busyConversations = await db
    .selectFrom('conversations')
    .select('id')
    .where('wake_at', 'is not', null)
    .union(db.selectFrom('calls').select('conversation_id as id').where('expires_at', 'is not', null))
    .execute();
  const recentCalls = await db
    .selectFrom('calls')
    .select(['id', 'conversation_id'])
    .where('state', '=', 'succeeded')
    .where('ended_at', '>', Date.now() - UNDO_WINDOW_MS)
    .execute();
  const callIdsByConversation = new Map<string, string[]>(busyConversations.map(({ id }) => [id, []]));
  for (const call of recentCalls) callIdsByConversation.getOrInsert(call.conversation_id, []).push(call.id);
  return callIdsByConversation;
}

/** Ends the conversation's open calls as `unknown`, disables the undo of `recentCallIds`, and aborts its turn. */
async function endActivity(conversation: ConversationTransaction, recentCallIds: string[]): Promise<void> {
  conversation.skipRevisions(SKIPPED_REVISIONS);
  for (const call of await conversation.calls.listOpen()) {
    // The end of an earlier call in the list cancels its preview read.
    if (call.expiresAt === null) continue;
    call.resumesTurn = false;
    // Even a waiting call may have been confirmed, approved and run after the backup.
    transitionCall(call, { state: 'unknown', actor: 'system', reason: 'restored' }, conversation.now);
    await saveCall(conversation, call);
  }
  for (const id of recentCallIds) {
    const call = await conversation.calls.find(id);
    if (!call?.isUndoable) continue;
    call.isUndoable = false;
    await saveCall(conversation, call);
  }
  const { replyPending, leaseId } = conversation.turn.state;
  if (replyPending || leaseId) await conversation.appendEntry({ type: 'notice', code: 'restored' });
  conversation.turn.abort();
}

/**
 * Includes the events of the calls that the recovery ended, since a receiver may know their true outcome. An owner
 * can retry each delivery manually.
 */
async function failPendingDeliveries(tx: Transaction): Promise<void> {
  const attempt = { at: new Date().toISOString(), ms: 0, status: null, error: DELIVERY_ERROR };
  const rows = await tx.db.selectFrom('deliveries').selectAll().where('next_at', 'is not', null).execute();
  for (const row of rows)
    await tx.db
      .updateTable('deliveries')
      .set({ ...applyAttempt(row, attempt, Date.now()), state: 'failed', next_at: null })
      .where('id', '=', row.id)
      .execute();
  tx.publish('deliveries');
}

export function createRecovery(
  { store, catalog, conversations, log }: RecoveryDependencies,
  detector: RestoreDetector,
): Recovery {
  const ownTransactions = new WeakSet<QuerySource>();

  /** Returns whether there is anything to recover. */
  const beginRecovery = () =>
    store.transact(async (tx) => {
      const cachedHead = catalog.current;
      const storedHead = await catalog.lockHead(tx);
      const status = await detector.getStatus(tx, storedHead, cachedHead);
      if (status !== 'restored') return status === 'recovering';
      await assertRestoreFinished(tx);
      const restoredAt = Math.max(Date.now(), storedHead.restoredAt + 1, cachedHead.restoredAt + 1);
      await tx.db.updateTable('catalog').set({ restored_at: restoredAt }).execute();
      await tx.db.updateTable('database_state').set({ recovering: 1 }).execute();
      await detector.storeFingerprint(tx);
      return true;
    });

  const recoverConversation = (id: string, recentCallIds: string[]) =>
    conversations
      .update(id, {}, async (conversation) => {
        ownTransactions.add(conversation.tx);
        await conversation.getSnapshot();
        // If another server has finished the recovery, the calls that are open now are new.
        if (await isRecovering(conversation.tx)) await endActivity(conversation, recentCallIds);
      })
      .catch(ignoreNotFound);

  const finishRecovery = () =>
    store.transact((tx) => {
      ownTransactions.add(tx);
      return catalog.changeInTransaction(tx, AUDIT_ACTOR, async (draft) => {
        if (!(await isRecovering(tx))) return;
        await failPendingDeliveries(tx);
        // These are single-use, and may have been used after the backup.
        await tx.db.deleteFrom('links').execute();
        await tx.db.deleteFrom('browser_tests').execute();
        await tx.db.deleteFrom('oauth_flows').execute();
        await discardRestoredTokens(tx, draft.current);
        draft.putSettings({ ...draft.current.settings, paused: true });
        await raiseAlert(tx, 'restored', ALERT_MESSAGE);
        await tx.db.updateTable('database_state').set({ recovering: 0 }).execute();
        tx.afterCommit(() => log.warn(`The database is a restored copy. ${ALERT_MESSAGE}`));
      });
    });

  return {
    ownsTransaction: (source) => ownTransactions.has(source),

    async run() {
      if (!(await beginRecovery())) return;
      const pendingConversations = [...(await findActiveConversations(store))];
      while (pendingConversations.length)
        await Promise.all(
          pendingConversations
            .splice(0, RECOVERY_BATCH_SIZE)
            .map(([id, callIds]) => recoverConversation(id, callIds)),
        );
      await finishRecovery();
    },
  };
}
