// A device cookie proves that a browser has signed in as a member before. It grants no access: it gives that
// browser's sign-in attempts a separate counter, which failed attempts by others can't exhaust.
import { createHmac } from 'node:crypto';
import type { Context } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import type { Store } from '../../platform/database/store.ts';
import { isSameSecret } from '../../platform/digest.ts';
import type { Vault } from '../../platform/secrets/vault.ts';
import { getPasswordHash } from './members.ts';

export interface DeviceCookies {
  /** Adds the member's cookie to the response, unless the request carries it. */
  issue(context: Context, memberId: string): Promise<void>;
  /** Resolves to the cookie's value, if the request carries this member's. */
  verify(context: Context, memberId: string): Promise<string | undefined>;
}

interface DeviceCookieDependencies {
  store: Store;
  vault: Vault;
  publicUrl: string;
}

const LIFETIME_SECONDS = 365 * 24 * 3_600;

export function createDeviceCookies({ store, vault, publicUrl }: DeviceCookieDependencies): DeviceCookies {
  const signText = (text: string) =>
    createHmac('sha256', vault.deriveKey('device cookies')).update(text).digest('hex');

  /** The value covers the password hash, so that a new password revokes every earlier cookie. */
  async function matchCookie(context: Context, memberId: string) {
    const name = `syncanix-device-${signText(memberId).slice(0, 8)}`;
    const value = signText(`${memberId} ${await getPasswordHash(store.db, memberId)}`);
    return { name, value, isPresent: isSameSecret(getCookie(context, name) ?? '', value) };
  }

  return {
    async issue(context, memberId) {
      const { name, value, isPresent } = await matchCookie(context, memberId);
      if (isPresent) return;
      setCookie(context, name, value, {
        path: '/api/session',
        maxAge: LIFETIME_SECONDS,
        httpOnly: true,
        sameSite: 'Strict',
        secure: publicUrl.startsWith('https:'),
      });
    },

    async verify(context, memberId) {
      const { value, isPresent } = await matchCookie(context, memberId);
      return isPresent ? value : undefined;
    },
  };
}
