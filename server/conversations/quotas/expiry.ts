import type { Store, Transaction } from '../../platform/database/store.ts';
import { CALL_BATCH_SIZE, removeCharges } from './charge-store.ts';
import { findToolRow, lockTools } from './tool-locks.ts';

/** Time limit of one run, so that a large backlog cannot delay a shutdown. */
const MAX_RUN_MS = 10_000;
/** A transaction reads the window that ends at its start, which may precede its lock by this much. */
const EXPIRY_MARGIN_MS = 120_000;

/** Returns whether more of the tool's charges may have expired. */
async function deleteBatch(tx: Transaction, toolName: string): Promise<boolean> {
  await lockTools(tx, [toolName]);
  const row = await findToolRow(tx.db, toolName);
  if (!row) return false;
  const charges = await tx.db
    .selectFrom('quota_charges')
    .select('id')
    .where('tool', '=', toolName)
    .where('at', '<', Date.now() - row.retention_ms - EXPIRY_MARGIN_MS)
    .limit(CALL_BATCH_SIZE)
    .execute();
  await removeCharges(
    tx.db,
    charges.map(({ id }) => id),
  );
  return charges.length === CALL_BATCH_SIZE;
}

/** A tool that was deleted, or lost its quotas, keeps its charges for its last window, in case it returns. */
export async function deleteExpiredCharges(store: Store): Promise<void> {
  const deadline = Date.now() + MAX_RUN_MS;
  const rows = await store.db
    .selectFrom('quota_tools')
    .select('tool')
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom('quota_charges').select('id').whereRef('quota_charges.tool', '=', 'quota_tools.tool'),
      ),
    )
    .execute();
  for (const { tool } of rows) {
    let hasMore = true;
    while (hasMore && Date.now() < deadline) hasMore = await store.transact((tx) => deleteBatch(tx, tool));
  }
}
