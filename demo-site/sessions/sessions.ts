import { randomUUID } from 'node:crypto';
import type { Context, MiddlewareHandler } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { createMiddleware } from 'hono/factory';
import { LRUCache } from 'lru-cache';
import type { Account } from '../store/accounts.ts';
import { Cart } from '../store/cart.ts';
import { throwHttpError } from '../store/http-error.ts';

export interface Session {
  csrfToken: string;
  cart: Cart;
  account?: Account;
}

export interface SessionEnv {
  Variables: {
    session: Session;
    /** Replaces the session and its id, which prevents session fixation. Call it on sign-in and sign-out. */
    renewSession(retained?: Omit<Session, 'csrfToken'>): void;
  };
}

const SESSION_COOKIE = 'shop_session';
/** How long a request that was sent with a replaced session id can still be in flight. */
const REPLACED_ID_TTL_MS = 10_000;

/** Attaches a cookie session to each request, and responds 403 to a write without the session's CSRF token. */
export function createSessionMiddleware(): MiddlewareHandler<SessionEnv> {
  const sessionsById = new LRUCache<string, Session>({ max: 10_000 });
  const replacedIds = new LRUCache<string, true>({ max: 10_000, ttl: REPLACED_ID_TTL_MS });

  return createMiddleware<SessionEnv>(async (c, next) => {
    const id = getCookie(c, SESSION_COOKIE) ?? '';
    c.set('renewSession', (retained = { cart: new Cart() }) => {
      const newId = randomUUID();
      c.set('session', { ...retained, csrfToken: randomUUID() });
      if (sessionsById.delete(id)) replacedIds.set(id, true);
      sessionsById.set(newId, c.var.session);
      setCookie(c, SESSION_COOKIE, newId, { httpOnly: true, sameSite: 'Lax' });
    });
    const existingSession = sessionsById.get(id);
    if (existingSession) c.set('session', existingSession);
    // A new cookie in this response would overwrite the one from the sign-in that overtook the request.
    else if (replacedIds.has(id)) c.set('session', { cart: new Cart(), csrfToken: randomUUID() });
    else c.var.renewSession();

    if (c.req.method !== 'GET' && c.req.method !== 'HEAD') {
      const submittedToken = c.req.header('X-CSRF-Token') ?? (await c.req.parseBody()).csrf;
      if (submittedToken !== c.var.session.csrfToken)
        throwHttpError(403, 'The CSRF token is missing or stale. Reload the page.');
    }
    c.header('Cache-Control', 'private, no-cache');
    await next();
  });
}

/** Returns the signed-in account. Throws a 401 for a guest. */
export const requireAccount = (c: Context<SessionEnv>): Account =>
  c.var.session.account ?? throwHttpError(401, 'Sign in to the shop first. It takes one click.');
