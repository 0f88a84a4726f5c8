// Exports and erases what quotas store about one person.
import type { SelectQueryBuilder } from 'kysely';
import type { Subject } from '../../../protocol/admin/audit.ts';
import type { Database } from '../../platform/database/engine.ts';
import type { Transaction } from '../../platform/database/store.ts';
import type { Tables } from '../../platform/database/tables.ts';
import { generateId } from '../../platform/digest.ts';
import { addCharges, CALL_BATCH_SIZE, removeCharges } from './charge-store.ts';
import { getUserSubject, type Charge } from './charges.ts';
import { lockTools } from './tool-locks.ts';

/** A user's charges include those that their browsers made before they signed in. */
export function selectPersonalCharges(
  db: Database,
  { visitor, user = '' }: Subject,
): SelectQueryBuilder<Tables, 'quota_charges', Charge> {
  const charges = db.selectFrom('quota_charges').selectAll();
  if (visitor) return charges.where('visitor_id', '=', visitor);
  const guestCharges = charges
    .where('visitor_id', 'in', db.selectFrom('visitors').select('id').where('user_id', '=', user))
    .where('subject', '!=', getUserSubject(user));
  return charges.where('subject', '=', getUserSubject(user)).unionAll(guestCharges);
}

/**
 * Replaces a batch of the person's charges with anonymous ones, which still count for `global` quotas. Returns whether
 * any may remain. Delete the person's calls first, or a backfill would charge them again.
 */
export async function anonymizeCharges(tx: Transaction, person: Subject): Promise<boolean> {
  await lockTools(tx);
  const batch = await selectPersonalCharges(tx.db, person).limit(CALL_BATCH_SIZE).execute();
  const charges = await removeCharges(
    tx.db,
    batch.map(({ id }) => id),
  );
  // The call's ID is replaced too, since the owner's API received it as the Idempotency-Key.
  await addCharges(
    tx.db,
    charges.map((charge) => ({ ...charge, id: generateId(), subject: null, visitor_id: null })),
  );
  return batch.length === CALL_BATCH_SIZE;
}
