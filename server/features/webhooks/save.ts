import { randomBytes } from 'node:crypto';
import type { Webhook } from '../../../protocol/admin/webhooks.ts';
import type { Draft } from '../../catalog/draft.ts';
import { getRecordKey } from '../../catalog/snapshot.ts';
import type { Vault } from '../../platform/secrets/vault.ts';
import type { Transaction } from '../../platform/database/store.ts';

export const getWebhookSecretName = (webhook: string): string => getRecordKey('webhooks', webhook);

/** Replaces the signing secret of the webhook `name`, and returns it in plain text. */
export function generateWebhookSecret(draft: Draft, vault: Vault, name: string): string {
  const secret = `whsec_${randomBytes(32).toString('base64')}`;
  draft.put('secrets', getWebhookSecretName(name), vault.seal(getWebhookSecretName(name), secret));
  return secret;
}

/** Returns the signing secret if it generated one, which it does for a new webhook. */
export function saveWebhook(draft: Draft, vault: Vault, name: string, webhook: Webhook): string | undefined {
  draft.put('webhooks', name, webhook);
  return draft.current.secrets.has(getWebhookSecretName(name))
    ? undefined
    : generateWebhookSecret(draft, vault, name);
}

export function removeWebhook(draft: Draft, name: string): void {
  draft.remove('webhooks', name);
  draft.remove('secrets', getWebhookSecretName(name));
}

/** Call it when a webhook is removed: a later webhook with the same name must not receive its events. */
export async function deleteDeliveries(tx: Transaction, name: string): Promise<void> {
  await tx.db.deleteFrom('deliveries').where('webhook', '=', name).execute();
  tx.publish('deliveries');
}
