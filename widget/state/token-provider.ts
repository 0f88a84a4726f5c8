import type { Site } from '../../protocol/embed.ts';
import type { JsonObject } from '../../protocol/json.ts';
import type { Result, Credentials } from '../bridge/contract.ts';
import { withTimeout } from '../platform/timeouts.ts';

const PROVIDER_TIMEOUT_MS = 10_000;

/** Returns undefined if `jwt` is malformed. The claims are not verified: the server checks the token with every request. */
export function decodeClaims(jwt: string): JsonObject | undefined {
  try {
    const payload = atob(jwt.split('.')[1]!.replaceAll('-', '+').replaceAll('_', '/'));
    const bytes = Uint8Array.from(payload, (character) => character.charCodeAt(0));
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return undefined;
  }
}

/** Calls the site's token provider. A provider that fails is never treated as a guest or an expired sign-in. */
export async function requestCredentials(
  site: Site,
  lifetimeSignal: AbortSignal,
): Promise<Result<Credentials>> {
  try {
    // Deferred, because a provider may call back into the widget.
    const result = Promise.resolve().then(async () => (await site.tokenProvider?.()) ?? '');
    const jwt = await withTimeout(PROVIDER_TIMEOUT_MS, lifetimeSignal, result);
    if (jwt === '') return { subject: '' };
    if (typeof jwt === 'string') {
      const claims = decodeClaims(jwt);
      const subject = claims?.is_anonymous === true ? '' : claims?.sub?.toString();
      if (subject !== undefined) return { jwt, subject };
      return {
        error: { code: 'invalid_token', message: 'The token provider returned no JWT with a "sub" claim.' },
      };
    }
  } catch (error) {
    console.error(error);
  }
  return { error: { code: 'identity_unavailable', message: 'The token provider failed or timed out.' } };
}
