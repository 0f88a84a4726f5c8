// Keeps the table `connection_tokens` consistent with the catalog. Each `grantId` of a connection has exactly one
// row, and a refresh only updates it. So a refresh in flight can't bring back the tokens of a replaced connection.
import type { Connection, ConnectionProblem } from '../../protocol/admin/connections.ts';
import type { QuerySource } from '../platform/database/engine.ts';
import type { Transaction } from '../platform/database/store.ts';
import { clearAlert, raiseAlert } from '../platform/outbox/alerts.ts';
import type { Vault } from '../platform/secrets/vault.ts';
import type { RecordChange } from './draft.ts';
import type { Snapshot } from './snapshot.ts';

const RESTORED_MESSAGE =
  'The database was restored, and its refresh token may have been used since the backup. Connect again.';

/** The result is the AES-GCM associated data of the row's tokens, so its format can't change. */
export const getTokenSecretName = (grantId: string): string => `tokens/${grantId}`;

/** The problem of each connection that needs attention, by connection name. */
export async function listConnectionProblems({ db }: QuerySource): Promise<Map<string, ConnectionProblem>> {
  const rows = await db
    .selectFrom('connection_tokens')
    .select(['connection', 'problem'])
    .where('problem', 'is not', null)
    .$narrowType<{ problem: string }>()
    .orderBy('connection')
    .execute();
  return new Map(
    rows.map(({ connection, problem }) => [connection, JSON.parse(problem) as ConnectionProblem]),
  );
}

/** Raises or clears the alert, and notifies the consoles and the other servers. Call it after a `problem` is written. */
export async function publishConnectionProblems(tx: Transaction): Promise<void> {
  const sentences = [...(await listConnectionProblems(tx))].map(
    ([name, { message }]) => `The connection "${name}" needs attention. ${message}`,
  );
  if (sentences.length) await raiseAlert(tx, 'connection', sentences.join(' '));
  else await clearAlert(tx, 'connection');
  tx.publish('connections');
}

/** Replaces the row of each connection whose `grantId` is changed by `changes`. */
export async function syncTokenRows(tx: Transaction, changes: RecordChange[]): Promise<void> {
  for (const { collection, name, before, after } of changes) {
    if (collection !== 'connections') continue;
    const [oldId, newId] = [before, after].map((record) => (record as Connection | null)?.grantId);
    if (oldId === newId) continue;
    if (newId)
      await tx.db
        .insertInto('connection_tokens')
        .values({ grant_id: newId, connection: name, failure_count: 0 })
        // The edit may have inserted the row, with the grant's first tokens.
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    if (!oldId) continue;
    await tx.db.deleteFrom('connection_tokens').where('grant_id', '=', oldId).execute();
    await publishConnectionProblems(tx);
  }
}

/** Re-encrypts every stored token, and returns the number of rows. `tx` must hold the catalog's exclusive lock. */
export async function resealTokens({ db }: Transaction, oldVault: Vault, newVault: Vault): Promise<number> {
  const rows = await db
    .selectFrom('connection_tokens')
    .select(['grant_id', 'sealed'])
    .where('sealed', 'is not', null)
    .$narrowType<{ sealed: string }>()
    .execute();
  for (const { grant_id: grantId, sealed } of rows) {
    const name = getTokenSecretName(grantId);
    await db
      .updateTable('connection_tokens')
      .set({ sealed: newVault.seal(name, oldVault.unseal(name, sealed)) })
      .where('grant_id', '=', grantId)
      .execute();
  }
  return rows.length;
}

/**
 * Discards the tokens of a restored database. A provider revokes the whole grant when a rotated refresh token is
 * used twice, so a copy that kept one could disconnect the original. Client credentials just get a new token.
 */
export async function discardRestoredTokens(tx: Transaction, { connections }: Snapshot): Promise<void> {
  const problem: ConnectionProblem = {
    code: 'grant_ended',
    message: RESTORED_MESSAGE,
    since: new Date().toISOString(),
  };
  const rows = [...connections].flatMap(([name, { type, grantId }]) =>
    grantId
      ? {
          grant_id: grantId,
          connection: name,
          failure_count: 0,
          problem: type === 'oauth2' ? null : JSON.stringify(problem),
        }
      : [],
  );
  await tx.db.deleteFrom('connection_tokens').execute();
  if (rows.length) await tx.db.insertInto('connection_tokens').values(rows).execute();
  await publishConnectionProblems(tx);
}
