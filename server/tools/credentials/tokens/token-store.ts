import { sql } from 'kysely';
import type { ConnectionProblem } from '../../../../protocol/admin/connections.ts';
import type { Catalog } from '../../../catalog/catalog.ts';
import { getTokenSecretName, publishConnectionProblems } from '../../../catalog/token-rows.ts';
import type { Store, Transaction } from '../../../platform/database/store.ts';
import type { Tables } from '../../../platform/database/tables.ts';
import type { Vault } from '../../../platform/secrets/vault.ts';
import type { Tokens } from './token-source.ts';
import type { TokenState } from './token-state.ts';

type TokenRow = Tables['connection_tokens'];

export interface TokenRecord {
  state: TokenState;
  /** One server's expiring right to send the token request. */
  lease: { id: string; expiresAt: number } | null;
}

export interface TokenStore {
  /**
   * Locks the row of `grantId`, stores what `update` returns, if anything, and resolves to the resulting record.
   * Resolves to undefined if the connection was replaced or deleted.
   */
  update(
    grantId: string,
    update: (record: TokenRecord) => TokenRecord | undefined,
  ): Promise<TokenRecord | undefined>;
  /** The names of the connections whose backoff has ended. */
  listRetryable(): Promise<string[]>;
}

export interface TokenStoreDependencies {
  store: Store;
  catalog: Catalog;
  vault: Vault;
}

function toRecord(vault: Vault, row: TokenRow): TokenRecord {
  const tokensJson = row.sealed && vault.unseal(getTokenSecretName(row.grant_id), row.sealed);
  return {
    state: {
      tokens: tokensJson ? (JSON.parse(tokensJson) as Tokens) : undefined,
      refreshAt: row.refresh_at,
      expiresAt: row.expires_at,
      rejectedAt: row.rejected_at,
      problem: row.problem ? (JSON.parse(row.problem) as ConnectionProblem) : null,
      failureCount: row.failure_count,
      retryAt: row.retry_at,
    },
    lease: row.lease_id ? { id: row.lease_id, expiresAt: row.lease_expires_at ?? 0 } : null,
  };
}

export function toTokenColumns(
  vault: Vault,
  grantId: string,
  { state, lease }: TokenRecord,
): Omit<TokenRow, 'connection'> {
  return {
    grant_id: grantId,
    sealed: state.tokens ? vault.seal(getTokenSecretName(grantId), JSON.stringify(state.tokens)) : null,
    refresh_at: state.refreshAt,
    expires_at: state.expiresAt,
    rejected_at: state.rejectedAt,
    problem: state.problem && JSON.stringify(state.problem),
    failure_count: state.failureCount,
    retry_at: state.retryAt,
    lease_id: lease?.id ?? null,
    lease_expires_at: lease?.expiresAt ?? null,
  };
}

/** Locks the whole table, since the alert is derived from all rows, and concurrent changes would leave it stale. */
async function lockRow({ db, locksRows }: Transaction, grantId: string): Promise<TokenRow | undefined> {
  if (locksRows) await sql`lock table connection_tokens in exclusive mode`.execute(db);
  return db.selectFrom('connection_tokens').selectAll().where('grant_id', '=', grantId).executeTakeFirst();
}

export const createTokenStore = ({ store, catalog, vault }: TokenStoreDependencies): TokenStore => ({
  update: (grantId, update) =>
    store.transact(async (tx) => {
      // Excludes a key rotation, and makes `vault` follow one that has committed.
      await catalog.getLockedSnapshot(tx);
      const row = await lockRow(tx, grantId);
      if (!row) return undefined;
      const before = toRecord(vault, row);
      const after = update(before);
      if (!after) return before;
      await tx.db
        .updateTable('connection_tokens')
        .set(toTokenColumns(vault, grantId, after))
        .where('grant_id', '=', grantId)
        .execute();
      if (after.state.problem !== before.state.problem) await publishConnectionProblems(tx);
      return after;
    }),

  async listRetryable() {
    const rows = await store.db
      .selectFrom('connection_tokens')
      .select('connection')
      .where('retry_at', '<=', Date.now())
      .execute();
    return rows.map(({ connection }) => connection);
  },
});
