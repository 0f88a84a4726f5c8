import type { Database } from './engine.ts';

/** A stored fingerprint that matches no database. */
const RESTORED = 'restored';

/** Makes a server treat this database as a restored copy. */
export async function markRestored(db: Database): Promise<void> {
  await db.updateTable('database_state').set({ fingerprint: RESTORED }).execute();
}

/** Makes the next server accept this database as the original. Returns false if it is marked as restored. */
export async function markMoved(db: Database): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('database_state')
    .set({ fingerprint: null })
    .where((row) => row('fingerprint', 'is', null).or('fingerprint', '!=', RESTORED))
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0n;
}
