import type { SelectQueryBuilder } from 'kysely';
import type { CallState } from '../../protocol/calls.ts';
import type { Database, QuerySource } from '../platform/database/engine.ts';
import { prepareQuery } from '../platform/database/prepared.ts';
import type { Tables } from '../platform/database/tables.ts';
import type { TransactionCost } from './transaction-cost.ts';
import type { Call } from './calls/call.ts';
import { parseCallRow, toCallRow } from './calls/stored-call.ts';

type CallRow = Tables['calls'];

/** A call that the transaction has read or written, with the state and the size of its row. */
interface TrackedCall {
  call: Call;
  storedState: CallState;
  storedBytes: number;
}

export interface CallWrite {
  /** The state before this write, or undefined if it inserted the call. */
  previousState: CallState | undefined;
  rowBytes: number;
}

export function selectCalls(
  db: Database,
  conversationId: string,
): SelectQueryBuilder<Tables, 'calls', CallRow> {
  return db.selectFrom('calls').selectAll().where('conversation_id', '=', conversationId);
}

/** Reads a call without a lock. To change one, use `Ledger.withCall`. */
export async function readCall(db: Database, id: string): Promise<Call | undefined> {
  const row = await db.selectFrom('calls').selectAll().where('id', '=', id).executeTakeFirst();
  return row && parseCallRow(row);
}

const selectCallById = prepareQuery((db, conversationId: string, id: string) =>
  selectCalls(db, conversationId).where('id', '=', id),
);
const selectOpenCalls = prepareQuery((db, conversationId: string) =>
  selectCalls(db, conversationId).where('expires_at', 'is not', null),
);
const insertCall = prepareQuery((db, row: CallRow) => db.insertInto('calls').values(row));
const updateCall = prepareQuery(
  (
    db,
    { id, state, rev, expires_at, ended_at, decided_by, user_id, requester, data }: CallRow,
    expectedState: CallState,
  ) =>
    db
      .updateTable('calls')
      .set({ state, rev, expires_at, ended_at, decided_by, user_id, requester, data })
      .where('id', '=', id)
      .where('state', '=', expectedState)
      .returning('id'),
);

/** The calls of one conversation during one transaction. Every read of a call returns the same object. */
export class CallRepository {
  readonly #tx: QuerySource;
  readonly #conversationId: string;
  readonly #cost: TransactionCost;
  readonly #trackedCalls = new Map<string, TrackedCall>();
  readonly #writtenRows = new Map<string, CallRow>();
  readonly #transitionedCalls = new Set<Call>();

  constructor(tx: QuerySource, conversationId: string, cost: TransactionCost) {
    this.#tx = tx;
    this.#conversationId = conversationId;
    this.#cost = cost;
  }

  async find(id: string): Promise<Call | undefined> {
    const [row] = await selectCallById(this.#tx, this.#conversationId, id);
    return row && this.#trackRow(row);
  }

  async listOpen(): Promise<Call[]> {
    const rows = await selectOpenCalls(this.#tx, this.#conversationId);
    return rows.map((row) => this.#trackRow(row));
  }

  /**
   * Inserts `call`, or updates it by compare-and-set on the state in which it was read. Only `saveCall` may use
   * this, since it also runs the listeners.
   */
  async write(call: Call, rev: number): Promise<CallWrite> {
    const tracked = this.#trackedCalls.get(call.id);
    const previous = tracked?.call === call ? tracked : undefined;
    const row = toCallRow(call, rev);
    const rowBytes = Buffer.byteLength(row.data);
    if (previous) {
      const updatedRows = await updateCall(this.#tx, row, previous.storedState);
      if (!updatedRows.length)
        throw new Error(`Call ${call.id} is no longer in the expected state "${previous.storedState}".`);
      this.#cost.recordUpdate(rowBytes, previous.storedBytes);
    } else {
      await insertCall(this.#tx, row);
      this.#cost.recordInsert(rowBytes);
    }
    this.#trackedCalls.set(call.id, { call, storedState: call.state, storedBytes: rowBytes });
    this.#writtenRows.set(call.id, row);
    if (call.state !== previous?.storedState) this.#transitionedCalls.add(call);
    return { previousState: previous?.storedState, rowBytes };
  }

  /** Lists the latest row of each call that this transaction wrote. */
  listWrittenRows(): CallRow[] {
    return [...this.#writtenRows.values()];
  }

  /** Lists the calls that this transaction inserted or wrote in a new state. */
  listTransitioned(): Call[] {
    return [...this.#transitionedCalls];
  }

  #trackRow(row: CallRow): Call {
    const tracked = this.#trackedCalls.get(row.id);
    if (tracked) return tracked.call;
    const call = parseCallRow(row);
    this.#trackedCalls.set(call.id, {
      call,
      storedState: call.state,
      storedBytes: Buffer.byteLength(row.data),
    });
    this.#cost.addProcessedBytes(row.data.length);
    return call;
  }
}
