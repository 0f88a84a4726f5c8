import { sql } from 'kysely';
import { clearAlert } from '../platform/outbox/alerts.ts';
import { ApiError } from '../platform/errors.ts';
import type { QuerySource } from '../platform/database/engine.ts';
import { prepareQuery } from '../platform/database/prepared.ts';
import type { Store, Transaction } from '../platform/database/store.ts';
import { enqueueWebhookEvent } from '../platform/outbox/queue.ts';
import { createDraft, type Draft } from './draft.ts';
import { syncTokenRows } from './token-rows.ts';
import { compareHeads, HEAD_COLUMNS, isSameHead, loadSnapshot, requireHead } from './snapshot.ts';
import type { CatalogHead, Snapshot } from './snapshot.ts';

import { recordChanges, saveChanges } from './write-changes.ts';

/** Applies edits to `draft`. Anything that it writes through `tx` commits with them. */
export type CatalogEdit<Result> = (draft: Draft, tx: Transaction) => Result | Promise<Result>;

/** The settings, tools and other records that the owner governs: cached in memory, and changed atomically. */
export interface Catalog {
  /** The cached snapshot. It can lag behind other servers, so use it to display and offer tools, not to start calls. */
  readonly current: Snapshot;
  /** Loads the changes of other processes into `current`, and returns it. */
  refresh(): Promise<Snapshot>;
  /** Returns the stored state under a shared lock, so that it can't change before `tx` ends. */
  getLockedSnapshot(tx: Transaction): Promise<Snapshot>;
  /** Runs `edit` under the exclusive lock. Its changes, audit rows and webhook events commit in one transaction. */
  change<Result>(actor: string, edit: CatalogEdit<Result>): Promise<Result>;
  /** Like `change`, but in the caller's transaction. */
  changeInTransaction<Result>(tx: Transaction, actor: string, edit: CatalogEdit<Result>): Promise<Result>;
  /** Takes the exclusive lock, and reads the stored head without consulting the restore guard. */
  lockHead(tx: Transaction): Promise<CatalogHead>;
  setRestoreGuard(guard: RestoreGuard): void;
  /** Calls `listener` with each snapshot that is loaded from the database, before any other code receives it. */
  onLoad(listener: (snapshot: Snapshot) => void): void;
  /** Calls `listener` whenever `current` is replaced. Returns a function that unsubscribes. */
  onChange(listener: (snapshot: Snapshot) => unknown): () => void;
}

/** Thrown by reads of a restored database until its recovery has finished. */
export class RecoveryPendingError extends ApiError {
  constructor() {
    super(
      503,
      'unavailable',
      'The database was restored, and the server is recovering. Try again in a moment.',
    );
  }
}

/** A check that a server runs on each catalog read. Other CLI commands set none, and leave a restored copy unmodified. */
export interface RestoreGuard {
  /** Throws a `RecoveryPendingError` until a restored database has been recovered. */
  assertNotRestored(source: QuerySource, stored: CatalogHead, cached: CatalogHead): Promise<void>;
  recover(): Promise<void>;
}

type LockMode = 'unlocked' | 'forShare' | 'forUpdate';

export async function openCatalog(store: Store): Promise<Catalog> {
  let snapshot = await loadSnapshot(store.db);
  let guard: RestoreGuard | undefined;
  const changeListeners = new Set<(snapshot: Snapshot) => unknown>();
  const loadListeners: ((snapshot: Snapshot) => void)[] = [];

  /**
   * Reads can finish out of order. So `next` replaces the current snapshot only if it is newer, or if the current one
   * is still `cached`, the snapshot at the start of the read.
   */
  function updateSnapshot(next: Snapshot, cached?: Snapshot): void {
    if (next === snapshot || (snapshot !== cached && compareHeads(next, snapshot) <= 0)) return;
    snapshot = next;
    for (const listener of changeListeners) listener(next);
  }

  const prepareHeadQuery = (lock?: 'forShare' | 'forUpdate') =>
    prepareQuery((db) =>
      db
        .selectFrom('catalog')
        .select(HEAD_COLUMNS)
        .$call((query) => (lock && store.locksRows ? query[lock]() : query)),
    );
  const headQueries = {
    unlocked: prepareHeadQuery(),
    forShare: prepareHeadQuery('forShare'),
    forUpdate: prepareHeadQuery('forUpdate'),
  };

  async function readHead(source: QuerySource, lock: LockMode): Promise<CatalogHead> {
    // A shared row lock is granted ahead of a waiting exclusive one, so overlapping turns would starve a change. Table locks are FIFO.
    if (lock === 'forUpdate' && store.locksRows)
      await sql`lock table catalog in exclusive mode`.execute(source.db);
    return requireHead(await headQueries[lock](source));
  }

  async function readSnapshot(source: QuerySource, lock: LockMode): Promise<Snapshot> {
    const cached = snapshot;
    const stored = await readHead(source, lock);
    await guard?.assertNotRestored(source, stored, cached);
    if (isSameHead(stored, snapshot)) return snapshot;
    const loaded = await loadSnapshot(source.db, snapshot);
    for (const listener of loadListeners) listener(loaded);
    return loaded;
  }

  async function readLockedSnapshot(tx: Transaction, lock: 'forShare' | 'forUpdate'): Promise<Snapshot> {
    const cached = snapshot;
    const locked = await readSnapshot(tx, lock);
    tx.afterCommit(() => updateSnapshot(locked, cached));
    return locked;
  }

  async function retryAfterRecovery<Result>(operation: () => Promise<Result>): Promise<Result> {
    try {
      return await operation();
    } catch (error) {
      if (!(error instanceof RecoveryPendingError)) throw error;
      await guard?.recover();
      return operation();
    }
  }

  async function changeInTransaction<Result>(
    tx: Transaction,
    actor: string,
    edit: CatalogEdit<Result>,
  ): Promise<Result> {
    const draft = createDraft(await readLockedSnapshot(tx, 'forUpdate'));
    const result = await edit(draft, tx);
    const changes = draft.listChanges();
    if (!changes.length) return result;

    await saveChanges(tx, draft.current, changes);
    await recordChanges(tx, actor, changes);
    await syncTokenRows(tx, changes);
    if (draft.base.settings.paused && !draft.current.settings.paused) await clearAlert(tx, 'restored');
    await enqueueWebhookEvent(tx, draft.current, {
      type: 'policy.changed',
      data: () => ({ by: actor, changed: changes.map(({ collection, name }) => ({ collection, name })) }),
    });
    tx.afterCommit(() => updateSnapshot(draft.current));
    tx.publish('catalog');
    return result;
  }

  return {
    get current() {
      return snapshot;
    },

    refresh: () =>
      retryAfterRecovery(async () => {
        const cached = snapshot;
        updateSnapshot(await readSnapshot(store, 'unlocked'), cached);
        return snapshot;
      }),

    getLockedSnapshot: (tx) => readLockedSnapshot(tx, 'forShare'),
    change: (actor, edit) =>
      retryAfterRecovery(() => store.transact((tx) => changeInTransaction(tx, actor, edit))),
    changeInTransaction,
    lockHead: (tx) => readHead(tx, 'forUpdate'),

    setRestoreGuard(restoreGuard) {
      guard = restoreGuard;
    },

    onLoad(listener) {
      loadListeners.push(listener);
    },

    onChange(listener) {
      changeListeners.add(listener);
      return () => {
        changeListeners.delete(listener);
      };
    },
  };
}
