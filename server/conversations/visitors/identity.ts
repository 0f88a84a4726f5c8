import { errors, jwtVerify, type JWTPayload, type JWTVerifyGetKey } from 'jose';
import { listMissingIdentitySettings } from '../../../protocol/admin/settings.ts';
import { CLOCK_SKEW_SECONDS } from '../../../protocol/step-up.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import type { Environment } from '../../platform/environment.ts';
import { ApiError } from '../../platform/errors.ts';
import { getSettingSecret } from '../../catalog/secrets/setting-secrets.ts';
import type { Vault } from '../../platform/secrets/vault.ts';
import { createJwks, type Jwks } from './jwks.ts';
import { createTokenError, parseTokenClaims, type TokenSubject } from './token-claims.ts';

/** A signed-in user, from a verified JWT. */
export interface Identity extends TokenSubject {
  /** Kept in memory only, for tools with `forwardToken`. */
  jwt: string;
  expiresAt: number;
}

/** Verifies a JWT. It throws a 401 `ApiError` if the token is invalid, and a 503 one if the JWKS is unavailable. */
export interface IdentityVerifier {
  /** For a token from the site's page. Resolves to undefined for a guest's valid token. */
  (jwt: string): Promise<Identity | undefined>;
  /** For the MCP surface, which has no guests. The token must name `audience` or the setting `mcp.audience`. */
  (jwt: string, audience: string): Promise<Identity>;
}

export interface IdentityVerifierDependencies {
  catalog: Catalog;
  env: Environment;
  vault: Vault;
  /** Fetches the JWKS. */
  fetch: typeof fetch;
  publicUrl: string;
}

/** Returns the URL of the MCP surface, which is also the audience that its tokens must name. */
export function getMcpResourceUrl(publicUrl: string): string {
  return `${publicUrl}/mcp`;
}

/** Checks that a token from the site's page is meant for `expected`, and is not an MCP client's. */
function assertSiteAudience(payload: JWTPayload, expected: string | null, mcpAudiences: string[]): void {
  const audiences = [payload.aud].flat();
  if (expected && audiences.includes(expected)) return;
  // A tool could otherwise forward a token that was made for this server.
  if (mcpAudiences.some((mcpAudience) => audiences.includes(mcpAudience)))
    throw createTokenError('it was made for the MCP surface');
  // Clerk and Keycloak name the application in `azp`, and Cognito in `client_id`.
  if (expected && payload.azp !== expected && payload.client_id !== expected)
    throw createTokenError('none of "aud", "azp" and "client_id" matches identity.audience');
}

export function createIdentityVerifier(dependencies: IdentityVerifierDependencies): IdentityVerifier {
  let jwks: Jwks | undefined;

  /** The shared secret verifies HS256 and nothing else, and the JWKS never verifies HS256, which prevents algorithm confusion. */
  const createKeyResolver =
    (snapshot: Snapshot, audience?: string): JWTVerifyGetKey =>
    (header, token) => {
      if (header.alg === 'HS256') {
        const secret = getSettingSecret(dependencies, snapshot, 'identitySecret');
        if (!secret)
          throw createTokenError('it is signed with HS256, but SYNCANIX_IDENTITY_SECRET is not set');
        return new TextEncoder().encode(secret);
      }
      const { identity } = snapshot.settings;
      if (!identity.jwksUrl) throw createTokenError('it is not signed with HS256, and no JWKS URL is set');
      const missingSettings = listMissingIdentitySettings({
        ...identity,
        audience: audience ?? identity.audience,
      });
      if (missingSettings.length)
        throw createTokenError(`${missingSettings.join(' and ')} must be set with a JWKS URL`);
      if (jwks?.url !== identity.jwksUrl) jwks = createJwks(identity.jwksUrl, dependencies.fetch);
      return jwks.getKey(header, token);
    };

  function verifyIdentity(jwt: string): Promise<Identity | undefined>;
  function verifyIdentity(jwt: string, audience: string): Promise<Identity>;
  async function verifyIdentity(jwt: string, audience?: string): Promise<Identity | undefined> {
    const snapshot = dependencies.catalog.current;
    const expected = snapshot.settings.identity;
    const { mcp } = snapshot.settings;
    const mcpAudiences = [
      audience ?? getMcpResourceUrl(dependencies.publicUrl),
      ...(mcp.audience ? [mcp.audience] : []),
    ];
    const { payload } = await jwtVerify(jwt, createKeyResolver(snapshot, audience), {
      // Many signers set `nbf` to the current time by their own clock. `exp` gets no leeway, below.
      clockTolerance: CLOCK_SKEW_SECONDS,
      requiredClaims: ['exp', 'sub'],
      issuer: expected.issuer ?? undefined,
      audience: audience && mcpAudiences,
    }).catch((error: unknown) => {
      if (error instanceof ApiError) throw error;
      if (error instanceof errors.JWTExpired) throw createTokenError('it has expired');
      throw createTokenError(error instanceof errors.JOSEError ? error.message : 'its key can’t verify it');
    });
    if (!audience) assertSiteAudience(payload, expected.audience, mcpAudiences);
    const expiresAt = (payload.exp ?? 0) * 1000;
    if (expiresAt <= Date.now()) throw createTokenError('it has expired');
    const subject = parseTokenClaims(payload);
    if (!subject && audience) throw createTokenError('it belongs to a guest');
    return subject && { ...subject, jwt, expiresAt };
  }

  return verifyIdentity;
}
