import type { Catalog } from '../catalog/catalog.ts';
import { prepareQuery } from '../platform/database/prepared.ts';
import type { Store, Transaction } from '../platform/database/store.ts';
import { TransactionDeferral } from '../platform/deferral.ts';
import { createNotFoundError } from '../platform/errors.ts';
import { BYTES_PER_POINT, type Pacer } from '../platform/limits/pacer.ts';
import type { GetRequester } from '../platform/limits/requesters.ts';
import { createDailyLimitError, type StorageBudget } from '../platform/limits/storage-budget.ts';
import type { Metrics } from '../platform/metrics.ts';
import { enqueueWebhookEvent } from '../platform/outbox/queue.ts';
import type { DeferringCheck } from '../tools/validation/argument-checker.ts';
import { INITIAL_CONVERSATION_STATE, serializeConversationState } from './conversation-state.ts';
import { loadPage } from './stored-page.ts';
import {
  ConversationTransaction,
  type ConversationRow,
  type ConversationTransactionOptions,
} from './transaction.ts';
import { getLoadPoints } from './transcript.ts';
import type { Identity } from './visitors/identity.ts';
import { assertVisitorOwner, ensureVisitor, type Caller } from './visitors/visitors.ts';

/** Access on behalf of a visitor's command. */
interface CallerAccess {
  /** Must own the conversation. */
  caller: Caller;
  /** Creates the conversation if it does not exist. Implies `startsWork`. */
  create?: boolean;
  /** Rejects the command past the daily storage limit. Other commands only finish work that has started. */
  startsWork?: boolean;
}

/** Access by the server itself, with no ownership check. */
interface SystemAccess {
  caller?: undefined;
  create?: false;
  startsWork?: false;
  /** From the command that started this background work, for tools that forward the visitor's token. */
  identity?: Identity;
}

export type ConversationAccess = CallerAccess | SystemAccess;

type ConversationWork<T> = (conversation: ConversationTransaction) => T | Promise<T>;

export interface Conversations {
  /**
   * Locks the conversation `id`, runs `work`, schedules the turn, saves and commits. `work` may be rolled back and
   * run again, so effects outside the database belong in `conversation.tx.afterCommit`.
   *
   * Throws the same 404 `ApiError` for a missing conversation and for another visitor's.
   */
  update<T>(id: string, access: ConversationAccess, work: ConversationWork<T>): Promise<T>;
}

/** The state that all the attempts of one `update` share. */
type RetryState = Pick<ConversationTransactionOptions, 'checkSchema' | 'bindQuotas'>;

export interface ConversationsDependencies {
  store: Store;
  catalog: Catalog;
  metrics: Metrics;
  pacer: Pacer;
  storageBudget: StorageBudget;
  getRequester: GetRequester;
  createArgumentCheck(): DeferringCheck;
  createQuotaSession(): RetryState['bindQuotas'];
  /** Runs after the work of each transaction, and starts a model request if a reply is pending. */
  scheduleTurn(conversation: ConversationTransaction): Promise<void>;
}

/** The approximate size of a new conversation's and visitor's rows, with their indexes. */
const NEW_CONVERSATION_BYTES = 1_000;
const INITIAL_DATA = serializeConversationState(INITIAL_CONVERSATION_STATE).data;

const insertConversation = prepareQuery((db, id: string, visitorId: string, createdAt: number) =>
  db
    .insertInto('conversations')
    .values({ id, visitor_id: visitorId, rev: 0, updated_at: createdAt, data: INITIAL_DATA })
    .onConflict((conflict) => conflict.doNothing())
    .returning('id'),
);

export function createConversations(dependencies: ConversationsDependencies): Conversations {
  const { store, catalog, metrics, pacer, storageBudget, getRequester } = dependencies;

  const selectForUpdate = prepareQuery((db, id: string) =>
    db
      .selectFrom('conversations')
      .innerJoin('visitors', 'visitors.id', 'conversations.visitor_id')
      .selectAll('conversations')
      .select(['user_id', 'claims', 'revoked'])
      .where('conversations.id', '=', id)
      .$if(store.locksRows, (query) => query.forUpdate('conversations')),
  );

  async function createConversation(tx: Transaction, id: string, caller: Caller): Promise<void> {
    const { visitorId, identity } = caller;
    await ensureVisitor(tx, caller);
    const insertedRows = await insertConversation(tx, id, visitorId, Date.now());
    if (!insertedRows.length) return;
    await enqueueWebhookEvent(tx, catalog.current, {
      type: 'conversation.started',
      visitor: visitorId,
      data: () => ({ conversation: id, visitor: visitorId, user: identity?.user ?? null }),
    });
  }

  async function lockRow(tx: Transaction, id: string, access: ConversationAccess): Promise<ConversationRow> {
    const { caller } = access;
    let [row] = await selectForUpdate(tx, id);
    if (!row && caller && access.create) {
      await createConversation(tx, id, caller);
      [row] = await selectForUpdate(tx, id);
    }
    if (!row || (caller && row.visitor_id !== caller.visitorId)) throw createNotFoundError('Conversation');
    if (caller) assertVisitorOwner(row, caller);
    return row;
  }

  async function openConversation(
    tx: Transaction,
    id: string,
    access: ConversationAccess,
    retryState: RetryState,
  ): Promise<ConversationTransaction> {
    const row = await lockRow(tx, id, access);
    const conversation = new ConversationTransaction({
      tx,
      row,
      storedPage:
        row.page === null
          ? undefined
          : await loadPage(tx, { json: row.page, abilityListId: row.ability_list_id }),
      identity: access.caller ? access.caller.identity : access.identity,
      lockSnapshot: () => catalog.getLockedSnapshot(tx),
      ...retryState,
    });
    if (row.rev === 0) conversation.cost.addStoredBytes(NEW_CONVERSATION_BYTES);
    return conversation;
  }

  /** Past the limit, a command that starts work is rejected. Any other command only loses its page change. */
  async function enforceStorageLimit(
    conversation: ConversationTransaction,
    { caller, create, startsWork }: ConversationAccess,
  ): Promise<void> {
    if (!caller) return;
    const canReject = create || startsWork;
    const byteCount = conversation.getPageChangeBytes() + (canReject ? conversation.cost.storedBytes : 0);
    if (!byteCount || (await storageBudget.hasCapacity(conversation.tx, conversation.requester, byteCount)))
      return;
    if (canReject) throw createDailyLimitError();
    conversation.discardPageChange();
  }

  async function runAndSave<T>(
    conversation: ConversationTransaction,
    access: ConversationAccess,
    work: ConversationWork<T>,
  ): Promise<T> {
    try {
      await conversation.quotas.acquireContendedLocks();
      const result = await work(conversation);
      await dependencies.scheduleTurn(conversation);
      await enforceStorageLimit(conversation, access);
      await conversation.save();
      conversation.tx.afterCommit(() => {
        for (const call of conversation.calls.listTransitioned())
          if (!call.previewOf) metrics.recordCallTransition(call);
      });
      return result;
    } finally {
      pacer.charge(conversation.requester, 1 + conversation.cost.processedBytes / BYTES_PER_POINT);
    }
  }

  return {
    async update(id, access, work) {
      const requester = access.caller && getRequester(access.caller);
      const retryState = {
        checkSchema: dependencies.createArgumentCheck(),
        bindQuotas: dependencies.createQuotaSession(),
      };
      let wasDeferredByPacer = false;
      for (;;) {
        let conversation: ConversationTransaction | undefined;
        let isStorageCharged = false;
        try {
          return await store.transact(async (tx) => {
            conversation = await openConversation(tx, id, access, retryState);
            // Commands are admitted before their cost is known, so those queued behind an expensive one wait here.
            if (requester && !wasDeferredByPacer && pacer.isOverdrawn(requester)) {
              wasDeferredByPacer = true;
              throw new TransactionDeferral();
            }
            if (requester) conversation.setRequester(requester);
            const result = await runAndSave(conversation, access, work);
            // Charged before the commit, since the following transactions may be in the same group commit.
            storageBudget.add(conversation.requester, conversation.cost.storedBytes);
            isStorageCharged = true;
            return result;
          });
        } catch (error) {
          if (conversation && isStorageCharged)
            storageBudget.add(conversation.requester, -conversation.cost.storedBytes);
          if (!(error instanceof TransactionDeferral)) throw error;
          await error.wait?.();
          // The next attempt repeats the work so far, so it is paced like a new command.
          if (requester)
            await pacer.acquire(requester, 1 + getLoadPoints(conversation?.cost.processedBytes ?? 0));
        }
      }
    },
  };
}
