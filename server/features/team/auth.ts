// better-auth verifies passwords and stores sessions. Its own routes are not served, so there is no sign-up.
// members.ts writes the members, in one transaction with their audit rows.
import { betterAuth } from 'better-auth';
import { APIError, createAuthEndpoint } from 'better-auth/api';
import { setSessionCookie } from 'better-auth/cookies';
import { hashPassword, verifyPassword } from 'better-auth/crypto';
import { z } from 'zod';
import type { Store } from '../../platform/database/store.ts';
import type { Logger } from '../../platform/logger.ts';
import type { Vault } from '../../platform/secrets/vault.ts';

export interface AuthDependencies {
  store: Store;
  vault: Vault;
  log: Logger;
  publicUrl: string;
}

/** Passwords and sessions. A method that changes the session returns the Set-Cookie values for the response. */
export interface Auth {
  hashPassword(password: string): Promise<string>;
  verifyPassword(input: { hash: string; password: string }): Promise<boolean>;
  /** Undefined unless `headers` has a valid session cookie. */
  getMemberId(headers: Headers): Promise<string | undefined>;
  /** Undefined if `email` or `password` is wrong. */
  signIn(credentials: {
    email: string;
    password: string;
  }): Promise<{ id: string; cookies: string[] } | undefined>;
  /** Signs in a member who has authenticated in another way, such as with a single-use link. */
  startSession(memberId: string): Promise<string[]>;
  signOut(headers: Headers): Promise<string[]>;
}

const SESSION_SECONDS = 14 * 24 * 3_600;

const startSessionEndpoint = createAuthEndpoint(
  '/start-session',
  { method: 'POST', body: z.object({ id: z.string() }) },
  async (endpoint) => {
    const { internalAdapter } = endpoint.context;
    const user = await internalAdapter.findUserById(endpoint.body.id);
    if (!user) throw new APIError('UNAUTHORIZED');
    await setSessionCookie(endpoint, { user, session: await internalAdapter.createSession(user.id) });
    return {};
  },
);

export function createAuth({ store, vault, log, publicUrl }: AuthDependencies): Auth {
  const { api } = betterAuth({
    baseURL: publicUrl,
    secret: vault.deriveKey('sessions').toString('hex'),
    database: { db: store.db, type: store.dialect },
    telemetry: { enabled: false },
    logger: { level: 'error', log: (_, message) => log.error(`Sign-in: ${message}`) },
    emailAndPassword: { enabled: true, disableSignUp: true, maxPasswordLength: 256 },
    user: { modelName: 'members', additionalFields: { role: { type: 'string', input: false } } },
    session: { modelName: 'sessions', expiresIn: SESSION_SECONDS, disableSessionRefresh: true },
    account: { modelName: 'accounts' },
    verification: { modelName: 'verifications' },
    advanced: {
      // Cookies ignore ports, so two installations on one host need distinct cookie names.
      cookiePrefix: `syncanix-${vault.deriveKey('cookie name').toString('hex', 0, 4)}`,
      defaultCookieAttributes: { sameSite: 'strict' },
    },
    plugins: [{ id: 'links', endpoints: { startSession: startSessionEndpoint } }],
  });

  return {
    hashPassword,
    verifyPassword,

    getMemberId: async (headers) => (await api.getSession({ headers }))?.user.id,

    async signIn(credentials) {
      try {
        const { headers, response } = await api.signInEmail({ body: credentials, returnHeaders: true });
        return { id: response.user.id, cookies: headers.getSetCookie() };
      } catch (error) {
        if (error instanceof APIError && error.statusCode < 500) return undefined;
        throw error;
      }
    },

    startSession: async (memberId) =>
      (await api.startSession({ body: { id: memberId }, returnHeaders: true })).headers.getSetCookie(),

    signOut: async (headers) => (await api.signOut({ headers, returnHeaders: true })).headers.getSetCookie(),
  };
}
