import { randomBytes } from 'node:crypto';
import { closeSync, existsSync, fsyncSync, openSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Snapshot } from '../snapshot.ts';
import type { Environment } from '../../platform/environment.ts';
import { createVault } from '../../platform/secrets/vault.ts';

export interface KeySource {
  dataDir: string;
  env: Pick<Environment, 'SYNCANIX_SECRET_KEY' | 'SYNCANIX_NEW_SECRET_KEY'>;
}

export const getKeyPath = (dataDir: string): string => join(dataDir, 'secret.key');
export const generateKey = (): string => randomBytes(32).toString('base64url');

/** The file has one key per line. */
function readKeyFile(dataDir: string): string[] {
  const path = getKeyPath(dataDir);
  return existsSync(path) ? readFileSync(path, 'utf8').trim().split(/\s*\n/) : [];
}

/** During a rotation there are two candidates, and the stored secrets determine which one is active. */
function listCandidateKeys({ dataDir, env }: KeySource): string[] {
  const keys = env.SYNCANIX_SECRET_KEY ? [env.SYNCANIX_SECRET_KEY] : readKeyFile(dataDir);
  return [...keys, env.SYNCANIX_NEW_SECRET_KEY].filter((key): key is string => !!key);
}

/** Returns the first candidate key that decrypts every secret in the snapshot. */
export function findKey(source: KeySource, { secrets }: Snapshot): string | undefined {
  return listCandidateKeys(source).find((key) => {
    const vault = createVault(key);
    try {
      for (const [name, sealed] of secrets) vault.unseal(name, sealed);
      return true;
    } catch {
      return false;
    }
  });
}

/** Replaces the key file atomically and durably: after a power loss it has either the old or the new content. */
export function writeKeys(dataDir: string, keys: string[]): void {
  const temporaryPath = `${getKeyPath(dataDir)}.partial`;
  writeFileSync(temporaryPath, `${keys.join('\n')}\n`, { mode: 0o600, flush: true });
  renameSync(temporaryPath, getKeyPath(dataDir));
  if (process.platform === 'win32') return;
  const directoryDescriptor = openSync(dataDir, 'r');
  fsyncSync(directoryDescriptor);
  closeSync(directoryDescriptor);
}
