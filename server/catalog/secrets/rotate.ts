import type { Snapshot } from '../snapshot.ts';
import type { Catalog } from '../catalog.ts';
import { MIN_SECRET_LENGTH } from '../../platform/environment.ts';
import { createConflictError, createInvalidRequestError } from '../../platform/errors.ts';
import { findKey, generateKey, writeKeys, type KeySource } from './keys.ts';
import { resealTokens } from '../token-rows.ts';
import { ROTATION_SECRET_NAME } from './unlock.ts';
import { createVault } from '../../platform/secrets/vault.ts';

const ACTOR = 'rotate-key';

export interface KeyRotationDependencies extends KeySource {
  catalog: Catalog;
}

/**
 * Re-encrypts every secret with a new key, and returns the number of secrets. It can be interrupted at any point: both
 * keys are available before the transaction that switches, and the old key is removed only after it.
 */
export async function rotateKey({ dataDir, env, catalog }: KeyRotationDependencies): Promise<number> {
  const usesKeyFile = !env.SYNCANIX_SECRET_KEY;
  // Without the key file, a generated key would exist only in this command's output, and losing it would lose every secret.
  const newKey = env.SYNCANIX_NEW_SECRET_KEY ?? (usesKeyFile ? generateKey() : '');
  if (newKey.length < MIN_SECRET_LENGTH || /\s/.test(newKey) || newKey === env.SYNCANIX_SECRET_KEY)
    throw createInvalidRequestError(
      `Set SYNCANIX_NEW_SECRET_KEY to the new key, of at least ${MIN_SECRET_LENGTH} characters and no spaces. Make one with: openssl rand -base64 32`,
    );

  function getActiveKey(snapshot: Snapshot): string {
    const key = findKey({ dataDir, env }, snapshot);
    if (!key) throw createConflictError('The key was changed while this command ran.');
    return key;
  }

  // The file is written only under the catalog's lock, so that two rotations can't drop each other's key.
  const secretCount = await catalog.change(ACTOR, async (draft, tx) => {
    const key = getActiveKey(draft.current);
    if (usesKeyFile) writeKeys(dataDir, [key, newKey]);
    const oldVault = createVault(key);
    const newVault = createVault(newKey);
    const secrets = [...draft.current.secrets].filter(([name]) => name !== ROTATION_SECRET_NAME);
    for (const [name, sealed] of secrets)
      draft.put('secrets', name, newVault.seal(name, oldVault.unseal(name, sealed)));
    draft.put('secrets', ROTATION_SECRET_NAME, newVault.seal(ROTATION_SECRET_NAME, new Date().toISOString()));
    // A sign-in that is in progress is started again, as one that has expired is.
    await tx.db.deleteFrom('oauth_flows').execute();
    return secrets.length + (await resealTokens(tx, oldVault, newVault));
  });
  if (usesKeyFile) await catalog.change(ACTOR, (draft) => writeKeys(dataDir, [getActiveKey(draft.current)]));
  return secretCount;
}
