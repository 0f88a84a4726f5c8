import { createHash } from 'node:crypto';
import { SignJWT } from 'jose';
import type { Hop } from '../../platform/outbound/redirects.ts';

/** Signs the JWT with which the owner's API can verify that exactly this request was approved for `user`. */
export function signIntent(
  secret: string,
  { method, url, body }: Hop,
  callId: string,
  user: string | null,
): Promise<string> {
  return new SignJWT({
    htm: method,
    htu: url.origin + url.pathname + url.search,
    body: createHash('sha256')
      .update(body ?? '')
      .digest('base64url'),
    sub: user ?? undefined,
  })
    .setProtectedHeader({ alg: 'HS256', typ: 'JWT' })
    .setJti(callId)
    .setExpirationTime('1m')
    .sign(Buffer.from(secret));
}
