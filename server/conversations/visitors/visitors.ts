// A visitor is a random token that one browser holds. The server stores only its digest, as the visitor ID.
import type { JsonObject } from '../../../protocol/json.ts';
import type { QuerySource } from '../../platform/database/engine.ts';
import { prepareQuery } from '../../platform/database/prepared.ts';
import type { Store, Transaction } from '../../platform/database/store.ts';
import type { Tables } from '../../platform/database/tables.ts';
import { ApiError } from '../../platform/errors.ts';
import type { Identity } from './identity.ts';

/** The sender of a command. */
export interface Caller {
  visitorId: string;
  /** Undefined for a guest. */
  identity?: Identity;
  /** The client address, to which a guest's costs are charged. */
  address?: string;
}

type VisitorRow = Tables['visitors'];
type VisitorOwnership = Pick<VisitorRow, 'user_id' | 'revoked'>;

const selectVisitor = prepareQuery((db, id: string) =>
  db.selectFrom('visitors').selectAll().where('id', '=', id),
);
const insertVisitor = prepareQuery((db, row: VisitorRow) =>
  db
    .insertInto('visitors')
    .values(row)
    .onConflict((conflict) => conflict.doNothing())
    .returning('id'),
);

/** The keys of stored claims are the identity provider's, so they need no mapping. */
function serializeVisitorClaims({ identity }: Caller): VisitorRow['claims'] {
  return identity ? JSON.stringify(identity.claims) : null;
}

/** Returns the claims of the visitor's latest JWT, or null for a guest. */
export function parseVisitorClaims({ claims }: Pick<VisitorRow, 'claims'>): JsonObject | null {
  return claims === null ? null : (JSON.parse(claims) as JsonObject);
}

export async function findVisitor(source: QuerySource, id: string): Promise<VisitorRow | undefined> {
  const [row] = await selectVisitor(source, id);
  return row;
}

/** Whether the visitor is not revoked, and is bound to the user of `caller` or, for a guest, to no user. */
export function isVisitorOwner({ user_id, revoked }: VisitorOwnership, { identity }: Caller): boolean {
  return !revoked && user_id === (identity?.user ?? null);
}

export function assertVisitorOwner(visitor: VisitorOwnership, caller: Caller): void {
  if (!isVisitorOwner(visitor, caller))
    throw new ApiError(
      409,
      'identity_changed',
      'This visitor signed out, or someone else signed in. Start again with a new token.',
    );
}

/**
 * Binds a stored visitor permanently to the first user who signs in with its token, and updates its claims. A guest
 * thus keeps their conversations on sign-in, and the next user of the browser can't read them. Throws a 409
 * `ApiError` if the visitor is revoked or is another user's.
 */
export async function bindVisitorIdentity(store: Store, caller: Caller): Promise<void> {
  const storedVisitor = await findVisitor(store, caller.visitorId);
  if (!storedVisitor) return;
  const { identity } = caller;
  const claims = serializeVisitorClaims(caller);
  if (!identity || (isVisitorOwner(storedVisitor, caller) && storedVisitor.claims === claims)) {
    assertVisitorOwner(storedVisitor, caller);
    return;
  }

  await store.transact(async (tx) => {
    await tx.db
      .updateTable('visitors')
      .set({ user_id: identity.user, claims })
      .where('id', '=', caller.visitorId)
      .where((eb) => eb('user_id', 'is', null).or('user_id', '=', identity.user))
      .execute();
    assertVisitorOwner((await findVisitor(tx, caller.visitorId)) ?? storedVisitor, caller);
    tx.publish(`visitor:${caller.visitorId}`);
  });
}

/** Inserts the visitor if it does not exist. Nothing is stored about a visitor until their first conversation. */
export async function ensureVisitor(tx: Transaction, caller: Caller): Promise<void> {
  const insertedRows = await insertVisitor(tx, {
    id: caller.visitorId,
    user_id: caller.identity?.user ?? null,
    claims: serializeVisitorClaims(caller),
    revoked: 0,
    created_at: Date.now(),
  });
  // Ends any event stream that was opened with this token and another identity.
  if (insertedRows.length) tx.publish(`visitor:${caller.visitorId}`);
}

/** Permanently invalidates the visitor's token, and ends its event streams. It is idempotent. */
export async function revokeVisitor(store: Store, visitorId: string): Promise<void> {
  await store.transact(async (tx) => {
    const { numUpdatedRows } = await tx.db
      .updateTable('visitors')
      .set({ revoked: 1 })
      .where('id', '=', visitorId)
      .where('revoked', '=', 0)
      .executeTakeFirstOrThrow();
    if (numUpdatedRows) tx.publish(`visitor:${visitorId}`);
  });
}
