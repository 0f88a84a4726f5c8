// A call is charged only for the quotas that its tool has at the claim. After each change of the tool, and after a
// restore, this charges the calls in the ledger that its current quotas have not seen.
import { sql } from 'kysely';
import { OUTCOME_STATES } from '../../../protocol/calls.ts';
import type { Quota } from '../../../protocol/policy.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import { getRecordVersion, type Snapshot } from '../../catalog/snapshot.ts';
import type { Database } from '../../platform/database/engine.ts';
import { buildCursorCondition, type TimeCursor } from '../../platform/database/paging.ts';
import type { Store, Transaction } from '../../platform/database/store.ts';
import { parseCallRow } from '../calls/stored-call.ts';
import { parseConversationState } from '../conversation-state.ts';
import { addCharges, CALL_BATCH_SIZE } from './charge-store.ts';
import { buildCharges, getMeasure } from './charges.ts';
import { findToolRow, lockTools } from './tool-locks.ts';
import { getWindowMs, getWindowStart } from './windows.ts';

export interface BackfillDependencies {
  store: Store;
  catalog: Catalog;
}

/** Bounds the JSON that one transaction parses. A batch has at least one call. */
const MAX_BATCH_BYTES = 1_000_000;
/** The calls that one transaction examines. */
const SCAN_SIZE = 300;

/** Changes with the tool's record, and with each restore, which may reuse a version number. */
export const getToolVersion = (snapshot: Snapshot, toolName: string): string =>
  `${snapshot.restoredAt}.${getRecordVersion(snapshot, 'tools', toolName)}`;

const getLongestWindowMs = (quotas: Quota[]): number => Math.max(0, ...quotas.map(getWindowMs));

/** Lists the tool's calls before `cursor`, newest first. `bytes` is 0 for one that needs no further charge. */
function scanCalls(db: Database, toolName: string, quotas: Quota[], cursor: TimeCursor | undefined) {
  const windowStart = getWindowStart(getLongestWindowMs(quotas), Date.now());
  const measures = [...new Set(quotas.map(getMeasure))];
  const bytes = sql<number>`case
    when (state = 'running' or (state in (${sql.join(OUTCOME_STATES)}) and ended_at >= ${windowStart}))
      and (select count(*) from quota_charges where quota_charges.id = calls.id and measure in (${sql.join(measures)}))
        < ${measures.length}
    then octet_length(data) else 0 end`;
  return db
    .selectFrom('calls')
    .select(['id', 'created_at as at', bytes.as('bytes')])
    .where('tool', '=', toolName)
    .where(buildCursorCondition(cursor, 'created_at', 'id'))
    .orderBy('created_at', 'desc')
    .orderBy('id', 'desc')
    .limit(SCAN_SIZE)
    .execute();
}

async function chargeCalls(db: Database, quotas: Quota[], callIds: string[]): Promise<void> {
  const rows = await db
    .selectFrom('calls')
    .innerJoin('conversations', 'conversations.id', 'conversation_id')
    .selectAll('calls')
    .select('conversations.data as conversation_data')
    .where('calls.id', 'in', callIds)
    .execute();
  const charges = rows.flatMap((row) => {
    // A call does not store its guest's address, so the conversation's latest one stands in.
    const { requester } = parseConversationState({ data: row.conversation_data, wake_at: null });
    return buildCharges(quotas, parseCallRow(row), requester ?? row.visitor_id);
  });
  await addCharges(db, charges);
}

/** Charges one batch of calls before `cursor`. Returns the next cursor, or undefined if no call remains. */
async function backfillBatch(
  { db }: Transaction,
  toolName: string,
  quotas: Quota[],
  cursor: TimeCursor | undefined,
): Promise<TimeCursor | undefined> {
  const calls = await scanCalls(db, toolName, quotas, cursor);
  const callIds: string[] = [];
  let byteCount = 0;
  const lastCall = calls.find(({ id, bytes }, index) => {
    if (bytes) callIds.push(id);
    byteCount += bytes;
    return index === SCAN_SIZE - 1 || byteCount >= MAX_BATCH_BYTES;
  });
  while (callIds.length) await chargeCalls(db, quotas, callIds.splice(0, CALL_BATCH_SIZE));
  return lastCall;
}

/**
 * Brings the charges of a tool up to date with its current version, in short transactions. It is idempotent, and
 * several servers may run it at once. It returns early if the tool changes meanwhile.
 */
export async function backfillTool(
  { store, catalog }: BackfillDependencies,
  toolName: string,
): Promise<void> {
  const snapshot = await catalog.refresh();
  const version = getToolVersion(snapshot, toolName);
  const quotas = snapshot.tools.get(toolName)?.quotas;
  if (!quotas?.length) return;
  const isBackfilled = async (db: Database) =>
    (await findToolRow(db, toolName))?.backfilled_version === version;
  if (await isBackfilled(store.db)) return;

  await store.db
    .insertInto('quota_tools')
    .values({ tool: toolName, backfilled_version: null, retention_ms: 0 })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  let cursor: TimeCursor | undefined;
  do {
    const batchCursor = cursor;
    cursor = await store.transact(async (tx) => {
      if (getToolVersion(await catalog.getLockedSnapshot(tx), toolName) !== version) return undefined;
      await lockTools(tx, [toolName]);
      if (await isBackfilled(tx.db)) return undefined;
      const nextCursor = await backfillBatch(tx, toolName, quotas, batchCursor);
      await tx.db
        .updateTable('quota_tools')
        .set({ backfilled_version: nextCursor ? null : version, retention_ms: getLongestWindowMs(quotas) })
        .where('tool', '=', toolName)
        .execute();
      return nextCursor;
    });
  } while (cursor);
}
