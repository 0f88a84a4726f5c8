import { createHmac, hash, randomBytes } from 'node:crypto';

export interface Signer {
  sign(claims: object): string;
  /** Returns the claims, or undefined if this signer did not issue `signature`. */
  verify(signature: unknown): any;
}

export const createDigest = (value: unknown): string =>
  hash('sha256', JSON.stringify(value ?? null), 'base64url').slice(0, 16);

export function createSigner(): Signer {
  const key = randomBytes(32);
  const authenticate = (payload: string): string =>
    `${payload}.${createHmac('sha256', key).update(payload).digest('base64url')}`;
  return {
    sign: (claims) => authenticate(Buffer.from(JSON.stringify(claims)).toString('base64url')),
    verify(signature) {
      const [payload = ''] = String(signature).split('.');
      if (signature !== authenticate(payload)) return undefined;
      return JSON.parse(Buffer.from(payload, 'base64url').toString());
    },
  };
}
