// Flows are stored in the database, so that any server can handle the callback.
import type { Store } from '../../platform/database/store.ts';
import { computeDigest } from '../../platform/digest.ts';
import type { Vault } from '../../platform/secrets/vault.ts';
import type { PendingFlow } from './grant.ts';

export const FLOW_LIFETIME_MINUTES = 15;

export interface FlowDependencies {
  store: Store;
  vault: Vault;
}

/** A flow is found only with all three, which binds its `state` to the owner who started it. */
export interface FlowKey {
  actorName: string;
  serverName: string;
  state: string;
}

const getFlowId = ({ actorName, serverName, state }: FlowKey): string =>
  computeDigest(JSON.stringify([actorName, serverName, state]));

const getSealedName = (id: string): string => `oauth-flows/${id}`;

export async function saveFlow(
  { store, vault }: FlowDependencies,
  key: FlowKey,
  flow: PendingFlow,
): Promise<void> {
  const id = getFlowId(key);
  await store.db
    .insertInto('oauth_flows')
    .values({
      id,
      sealed: vault.seal(getSealedName(id), JSON.stringify(flow)),
      expires_at: Date.now() + FLOW_LIFETIME_MINUTES * 60_000,
    })
    .execute();
}

/** Deletes the flow and returns it, so that it is returned at most once. Undefined if it is unknown or has expired. */
export async function consumeFlow(
  { store, vault }: FlowDependencies,
  key: FlowKey,
): Promise<PendingFlow | undefined> {
  const id = getFlowId(key);
  const row = await store.db
    .deleteFrom('oauth_flows')
    .where('id', '=', id)
    .where('expires_at', '>', Date.now())
    .returning('sealed')
    .executeTakeFirst();
  return row && (JSON.parse(vault.unseal(getSealedName(id), row.sealed)) as PendingFlow);
}

export async function deleteExpiredFlows({ db }: Store): Promise<void> {
  await db.deleteFrom('oauth_flows').where('expires_at', '<=', Date.now()).execute();
}
