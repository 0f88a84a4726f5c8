import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';

/** Encrypts secrets for storage in the database, with AES-256-GCM. */
export interface Vault {
  /** Derives an independent 32-byte key. `purpose` is the HKDF info, so changing it changes the key. */
  deriveKey(purpose: string): Buffer;
  /** Encrypts `secret`. `name` is associated data, so the result can't be unsealed under another name. */
  seal(name: string, secret: string): string;
  /** Throws if the key or `name` differs from the one that `sealed` was encrypted with. */
  unseal(name: string, sealed: string): string;
}

const CIPHER = 'aes-256-gcm';
const KEY_BYTES = 32;
// A sealed value is the IV, the authentication tag and the ciphertext, in base64url.
const IV_BYTES = 12;
const TAG_BYTES = 16;
const HEADER_BYTES = IV_BYTES + TAG_BYTES;

export function createVault(secretKey: string): Vault {
  const deriveKey = (purpose: string) =>
    Buffer.from(hkdfSync('sha256', secretKey, 'syncanix', purpose, KEY_BYTES));
  const key = deriveKey('secrets');

  return {
    deriveKey,

    seal(name, secret) {
      const iv = randomBytes(IV_BYTES);
      const cipher = createCipheriv(CIPHER, key, iv).setAAD(Buffer.from(name));
      const ciphertext = Buffer.concat([cipher.update(secret, 'utf8'), cipher.final()]);
      return Buffer.concat([iv, cipher.getAuthTag(), ciphertext]).toString('base64url');
    },

    unseal(name, sealed) {
      const bytes = Buffer.from(sealed, 'base64url');
      const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, IV_BYTES), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAAD(Buffer.from(name)).setAuthTag(bytes.subarray(IV_BYTES, HEADER_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(HEADER_BYTES)), decipher.final()]).toString(
        'utf8',
      );
    },
  };
}
