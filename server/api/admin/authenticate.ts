import type { Context } from 'hono';
import type { SignInService } from '../../features/team/sign-in.ts';
import { isSameSecret } from '../../platform/digest.ts';
import type { Environment } from '../../platform/environment.ts';
import { ApiError } from '../../platform/errors.ts';
import { assertSameOrigin } from '../../platform/http/cross-origin.ts';
import { getBearerToken, type NodeEnv } from '../../platform/http/requests.ts';
import type { RateLimits } from '../../platform/limits/rate-limits.ts';
import type { Actor, Route } from './routing/define-route.ts';

export interface AuthenticationDependencies {
  env: Environment;
  rateLimits: RateLimits;
  signIn: SignInService;
  publicUrl: string;
}

const createUnauthorizedError = () =>
  new ApiError(401, 'unauthorized', 'Sign in, or send SYNCANIX_ADMIN_TOKEN as a bearer token.');

/** Identifies the sender: a script with the admin token, or a member with a session cookie. */
async function authenticateRequest(
  { env, rateLimits, signIn, publicUrl }: AuthenticationDependencies,
  context: Context<NodeEnv>,
): Promise<Actor> {
  const token = getBearerToken(context);
  if (token) {
    if (env.SYNCANIX_ADMIN_TOKEN && isSameSecret(token, env.SYNCANIX_ADMIN_TOKEN))
      return { name: 'admin token', role: 'owner' };
    await signIn.loginRateLimiter.countWrongToken(rateLimits.getClientAddress(context.env.incoming));
    throw createUnauthorizedError();
  }
  assertSameOrigin(context, publicUrl);
  const member = await signIn.getSignedInMember(context.req.raw.headers);
  if (!member) throw createUnauthorizedError();
  return { name: member.email, role: member.role };
}

/** Returns the sender of the request. Throws a 401 or 403 `ApiError` unless it is an owner or has `minimumRole`. */
export async function authorizeRequest(
  dependencies: AuthenticationDependencies,
  context: Context<NodeEnv>,
  minimumRole?: Route['role'],
): Promise<Actor> {
  if (minimumRole === 'anyone') {
    // These routes lead to a sign-in. The origin check prevents login CSRF. They have no request limit per client
    // address, since an owner may share an address with every visitor.
    assertSameOrigin(context, dependencies.publicUrl);
    return { name: 'anyone', role: 'anyone' };
  }
  const actor = await authenticateRequest(dependencies, context);
  if (actor.role !== 'owner' && actor.role !== minimumRole)
    throw new ApiError(403, 'forbidden', 'Only an owner may do this.');
  return actor;
}
