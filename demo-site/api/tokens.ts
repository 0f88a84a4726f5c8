import { jwtVerify, SignJWT, type JWTPayload } from 'jose';
import type { Account } from '../store/accounts.ts';
import { throwHttpError } from '../store/http-error.ts';

const encodeSecret = (secret: string) => new TextEncoder().encode(secret);

/** Signs the identity token that the page's token provider returns. Availability rules read its scopes and claims. */
export const signVisitorToken = ({ id, name, plan, scopes }: Account, secret: string): Promise<string> =>
  new SignJWT({ name, email: `${id}@example.com`, plan, scope: scopes.join(' ') })
    .setProtectedHeader({ alg: 'HS256' })
    .setSubject(id)
    .setIssuedAt()
    .setExpirationTime('10m')
    .sign(encodeSecret(secret));

/** Returns the claims of a JWT that has `sub` and `exp`. Otherwise throws a 401 whose message starts with `tokenLabel`. */
export async function verifyToken(
  tokenLabel: string,
  token: string | undefined,
  secret: string,
): Promise<JWTPayload & { sub: string }> {
  if (!token) throwHttpError(401, `${tokenLabel} is missing.`);
  const { payload } = await jwtVerify<{ sub: string }>(token, encodeSecret(secret), {
    algorithms: ['HS256'],
    requiredClaims: ['sub', 'exp'],
  }).catch((error: Error) => throwHttpError(401, `${tokenLabel} is not valid: ${error.message}.`));
  return payload;
}
