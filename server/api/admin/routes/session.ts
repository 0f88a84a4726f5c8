import type { Context } from 'hono';
import {
  LinkAnswer,
  LinkToken,
  LinkView,
  PasswordChange,
  Session,
  SignIn as SignInRequest,
} from '../../../../protocol/admin/team.ts';
import type { Member } from '../../../../protocol/admin/team.ts';
import type { Catalog } from '../../../catalog/catalog.ts';
import type { SignInService } from '../../../features/team/sign-in.ts';
import type { RateLimits } from '../../../platform/limits/rate-limits.ts';
import { defineRoute, type Route } from '../routing/define-route.ts';
import { ApiError, createFieldError } from '../../../platform/errors.ts';
import type { NodeEnv } from '../../../platform/http/requests.ts';
import { acceptLink, type AcceptLinkDependencies } from '../../../features/team/accept-link.ts';
import { getValidLink } from '../../../features/team/links.ts';
import {
  changeTeam,
  findMember,
  needsSetup,
  getPasswordHash,
  setPassword,
} from '../../../features/team/members.ts';

export interface SessionRouteDependencies extends AcceptLinkDependencies {
  catalog: Catalog;
  rateLimits: RateLimits;
  signIn: SignInService;
}

export function createSessionRoutes(dependencies: SessionRouteDependencies): Route[] {
  const { store, catalog, rateLimits, signIn } = dependencies;
  const { loadAuth, loginRateLimiter, deviceCookies } = signIn;

  const describeSession = async (member?: Member): Promise<Session> => ({
    member: member ?? null,
    needsSetup: await needsSetup(store.db),
  });

  /** Sets `cookies` on the response, and a device cookie too if `memberId` is given. */
  async function respondWithSession(
    context: Context<NodeEnv>,
    cookies: string[],
    memberId?: string,
  ): Promise<Session> {
    for (const cookie of cookies) context.header('set-cookie', cookie, { append: true });
    if (!memberId) return describeSession();
    await deviceCookies.issue(context, memberId);
    return describeSession(await findMember(store.db, { id: memberId }));
  }

  async function startSession(context: Context<NodeEnv>, memberId: string): Promise<Session> {
    const auth = await loadAuth();
    return respondWithSession(context, await auth.startSession(memberId), memberId);
  }

  /** A client with the member's device cookie has its own attempt limit, so that an attacker cannot lock it out. */
  async function signInWithRateLimit(
    context: Context<NodeEnv>,
    credentials: { email: string; password: string },
  ) {
    const { email } = credentials;
    const attemptSignIn = async () => (await loadAuth()).signIn(credentials);
    const member = await findMember(store.db, { email });
    const deviceCookie = member && (await deviceCookies.verify(context, member.id));
    if (deviceCookie) return loginRateLimiter.checkKnownClientPassword(deviceCookie, attemptSignIn);
    const address = rateLimits.getClientAddress(context.env.incoming);
    return loginRateLimiter.checkAnonymousPassword({ address, email, isMember: !!member }, attemptSignIn);
  }

  return [
    defineRoute({
      method: 'GET',
      path: '/session',
      summary: 'Get the member who is signed in, if any.',
      role: 'anyone',
      reply: Session,
      async handle({ context }) {
        const member = await signIn.getSignedInMember(context.req.raw.headers);
        // A session can outlive its device cookie, or date from a release without one.
        if (member) await deviceCookies.issue(context, member.id);
        return describeSession(member);
      },
    }),
    defineRoute({
      method: 'POST',
      path: '/session',
      summary: 'Sign in.',
      role: 'anyone',
      body: SignInRequest,
      reply: Session,
      async handle({ body, context }) {
        const session = await signInWithRateLimit(context, body);
        if (!session)
          throw new ApiError(401, 'wrong_password', 'The email address or the password is wrong.');
        return respondWithSession(context, session.cookies, session.id);
      },
    }),
    defineRoute({
      method: 'DELETE',
      path: '/session',
      summary: 'Sign out.',
      role: 'anyone',
      reply: Session,
      async handle({ context }) {
        const auth = await loadAuth();
        return respondWithSession(context, await auth.signOut(context.req.raw.headers));
      },
    }),
    defineRoute({
      method: 'PUT',
      path: '/session/password',
      summary: 'Change your password, and sign out everywhere else.',
      role: 'approver',
      body: PasswordChange,
      reply: Session,
      async handle({ body, actor, context }) {
        const member = await findMember(store.db, { email: actor.name });
        const hash = member && (await getPasswordHash(store.db, member.id));
        if (!member || !hash) throw new ApiError(403, 'forbidden', 'You did not sign in with a password.');
        const { hashPassword, verifyPassword } = await loadAuth();
        const verifyCurrentPassword = () => verifyPassword({ hash, password: body.current });
        if (!(await loginRateLimiter.checkKnownClientPassword(member.id, verifyCurrentPassword)))
          throw createFieldError('current', 'This is not your password', 'wrong_password');
        const newHash = await hashPassword(body.password);
        await changeTeam(catalog, actor.name, (edit) => setPassword(edit, member, newHash));
        return startSession(context, member.id);
      },
    }),
    defineRoute({
      method: 'POST',
      path: '/links/inspect',
      summary: 'Learn what a one-time link is for, without spending it.',
      role: 'anyone',
      body: LinkToken,
      reply: LinkView,
      async handle({ body }) {
        const { kind, role, email } = await getValidLink(store.db, body.token);
        return { kind, role, email };
      },
    }),
    defineRoute({
      method: 'POST',
      path: '/links/accept',
      summary: 'Spend a one-time link, and sign in.',
      role: 'anyone',
      body: LinkAnswer,
      reply: Session,
      handle: async ({ body, context }) => startSession(context, await acceptLink(dependencies, body)),
    }),
  ];
}
