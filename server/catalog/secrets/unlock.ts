import { existsSync, writeFileSync } from 'node:fs';
import type { Catalog } from '../catalog.ts';
import { compareHeads } from '../snapshot.ts';
import { ApiError } from '../../platform/errors.ts';
import { findKey, getKeyPath, generateKey, type KeySource } from './keys.ts';
import { createVault, type Vault } from '../../platform/secrets/vault.ts';

/** A secret that each rotation writes, so that a running server detects a rotation even if no other secret is stored. */
export const ROTATION_SECRET_NAME = 'vault/rotation';

function loadInitialKey(source: KeySource, { current }: Catalog): string {
  const environmentKey = source.env.SYNCANIX_SECRET_KEY;
  const keyPath = getKeyPath(source.dataDir);
  if (!environmentKey && !existsSync(keyPath)) {
    if (current.secrets.size)
      throw new ApiError(
        409,
        'missing_key',
        `The database holds encrypted secrets, but there is no key. Set SYNCANIX_SECRET_KEY, or put back ${keyPath}.`,
      );
    writeFileSync(keyPath, `${generateKey()}\n`, { mode: 0o600, flag: 'wx', flush: true });
  }
  const key = findKey(source, current);
  if (key) return key;
  throw new ApiError(
    409,
    'wrong_key',
    `The key in ${environmentKey ? 'SYNCANIX_SECRET_KEY' : keyPath} is not the one that encrypted this database’s secrets. Put back the right key; to change it, run "syncanix rotate-key".`,
  );
}

/** Returns a vault that follows key rotations. Generates the key file if there is no key and no stored secret. */
export function unlockVault(source: KeySource, catalog: Catalog): Vault {
  const initialVault = createVault(loadInitialKey(source, catalog));
  let activeVault: Vault | undefined = initialVault;
  let previousVault: Vault | undefined;
  let latestSnapshot = catalog.current;

  // `onChange` would be too late: nothing may be sealed with the old key after a rotation.
  catalog.onLoad((snapshot) => {
    if (compareHeads(snapshot, latestSnapshot) <= 0) return;
    if (snapshot.secrets.get(ROTATION_SECRET_NAME) !== latestSnapshot.secrets.get(ROTATION_SECRET_NAME)) {
      const key = findKey(source, snapshot);
      previousVault = activeVault;
      activeVault = key ? createVault(key) : undefined;
    }
    latestSnapshot = snapshot;
  });

  function requireActiveVault(): Vault {
    if (activeVault) return activeVault;
    throw new ApiError(
      503,
      'key_rotated',
      'The secret key was rotated. Restart this server with the new SYNCANIX_SECRET_KEY.',
    );
  }

  return {
    deriveKey: initialVault.deriveKey,
    seal: (name, secret) => requireActiveVault().seal(name, secret),
    unseal(name, sealed) {
      const current = requireActiveVault();
      try {
        return current.unseal(name, sealed);
      } catch (error) {
        // Work that started before the rotation still holds a snapshot that was sealed with the previous key.
        if (previousVault) return previousVault.unseal(name, sealed);
        throw error;
      }
    },
  };
}
