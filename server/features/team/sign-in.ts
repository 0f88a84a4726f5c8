import type { Member } from '../../../protocol/admin/team.ts';
import type { Auth, AuthDependencies } from './auth.ts';
import { createDeviceCookies, type DeviceCookies } from './device-cookie.ts';
import { createLoginRateLimiter, type LoginRateLimiter } from './login-rate-limiter.ts';
import { findMember } from './members.ts';

/** Authentication of team members. */
export interface SignInService {
  loginRateLimiter: LoginRateLimiter;
  deviceCookies: DeviceCookies;
  /** Imports better-auth on first use. That takes half a second, which would otherwise delay startup. */
  loadAuth(): Promise<Auth>;
  /** Queries the database each time, so that a removal or a role change applies immediately on every server. */
  getSignedInMember(headers: Headers): Promise<Member | undefined>;
}

export function createSignInService({ store, vault, log, publicUrl }: AuthDependencies): SignInService {
  let authPromise: Promise<Auth> | undefined;

  function loadAuth(): Promise<Auth> {
    authPromise ??= import('./auth.ts').then(({ createAuth }) =>
      createAuth({ store, vault, log, publicUrl }),
    );
    return authPromise;
  }

  return {
    loadAuth,
    loginRateLimiter: createLoginRateLimiter(store),
    deviceCookies: createDeviceCookies({ store, vault, publicUrl }),

    async getSignedInMember(headers) {
      if (!headers.has('cookie')) return undefined;
      const auth = await loadAuth();
      const id = await auth.getMemberId(headers);
      return id ? findMember(store.db, { id }) : undefined;
    },
  };
}
