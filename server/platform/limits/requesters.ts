import { createHmac } from 'node:crypto';
import type { Vault } from '../secrets/vault.ts';

/** The party that a cost is charged to: a signed-in user, or all the guests of one address. */
export type Requester = string;
export type GetRequester = (client: { identity?: { user: string }; address?: string }) => Requester;

export const isUserRequester = (requester: Requester): boolean => requester.startsWith('user:');

/** Requesters are stored, so they are keyed digests: a plain digest of an IPv4 address is easy to reverse. */
export function createRequesterResolver(vault: Vault): GetRequester {
  const key = vault.deriveKey('requesters');
  return ({ identity, address = '' }) => {
    const hash = createHmac('sha256', key).update(identity?.user ?? address);
    return `${identity ? 'user' : 'guests'}:${hash.digest('base64url').slice(0, 22)}`;
  };
}
