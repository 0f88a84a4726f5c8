import { createHash } from 'node:crypto';
import type { HonoRequest } from 'hono';
import { throwHttpError } from '../store/http-error.ts';
import { verifyToken } from './tokens.ts';

interface VerifiedIntent {
  accountId: string;
  /** The Syncanix call's id, which is also the idempotency key. */
  callId: string;
  /** SHA-256 of the request body, in base64url. */
  digest: string;
}

/** Verifies that the Syncanix-Intent header signs this request's method, URL, body and idempotency key. */
export async function verifyIntent(request: HonoRequest, signingSecret: string): Promise<VerifiedIntent> {
  const token = request.header('Syncanix-Intent');
  const claims = await verifyToken('The Syncanix-Intent header', token, signingSecret);
  const digest = createHash('sha256')
    .update(new Uint8Array(await request.arrayBuffer()))
    .digest('base64url');
  const expectedClaims = {
    htm: request.method,
    htu: request.url,
    body: digest,
    jti: request.header('Idempotency-Key') ?? throwHttpError(400, 'The Idempotency-Key header is missing.'),
  };
  for (const [claim, value] of Object.entries(expectedClaims))
    if (claims[claim] !== value) throwHttpError(403, `The intent’s “${claim}” does not match this request.`);
  return { accountId: claims.sub, callId: expectedClaims.jti, digest };
}
