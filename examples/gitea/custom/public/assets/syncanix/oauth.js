// @ts-check
// The OAuth authorization code flow with PKCE, against the Gitea that serves this page.

/**
 * @typedef {{ status: 'granted', idToken: string, accessToken: string }
 *   | { status: 'consent_required' | 'signed_out' }} Authorization
 */

const AUTHORIZE_PATH = '/login/oauth/authorize';
const REDIRECT_URI = new URL('callback.html', import.meta.url).href;
/** Gitea enforces these, so even an administrator's token can't use the admin API or change an account. */
const SCOPE = 'openid profile write:issue write:repository write:notification read:organization read:user';

/** @param {Uint8Array} bytes */
const encodeBase64Url = (bytes) => bytes.toBase64({ alphabet: 'base64url', omitPadding: true });

/** @param {string} clientId */
async function createAuthorizationRequest(clientId) {
  const verifier = encodeBase64Url(crypto.getRandomValues(new Uint8Array(32)));
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(verifier));
  const query = new URLSearchParams({
    client_id: clientId,
    redirect_uri: REDIRECT_URI,
    response_type: 'code',
    scope: SCOPE,
    code_challenge: encodeBase64Url(new Uint8Array(digest)),
    code_challenge_method: 'S256',
  });
  return { url: `${AUTHORIZE_PATH}?${query}`, verifier };
}

/**
 * Gets tokens for the session's user without leaving the page. Once the user has consented, Gitea answers with a
 * redirect, and the code is in the final URL. No code is accepted from elsewhere, so the flow needs no `state`.
 *
 * @param {string} clientId
 * @returns {Promise<Authorization>}
 */
export async function requestTokens(clientId) {
  const { url, verifier } = await createAuthorizationRequest(clientId);
  const authorization = await fetch(url, { cache: 'no-store' });
  if (!authorization.ok) throw new Error(`Authorization request failed with status ${authorization.status}.`);
  const { pathname, searchParams } = new URL(authorization.url);
  if (pathname === AUTHORIZE_PATH) return { status: 'consent_required' };
  if (pathname === '/user/login') return { status: 'signed_out' };

  const response = await fetch('/login/oauth/access_token', {
    method: 'POST',
    body: new URLSearchParams({
      grant_type: 'authorization_code',
      client_id: clientId,
      redirect_uri: REDIRECT_URI,
      code: searchParams.get('code') ?? '',
      code_verifier: verifier,
    }),
  });
  if (!response.ok) throw new Error(`Token request failed with status ${response.status}.`);
  const tokens = await response.json();
  return { status: 'granted', idToken: tokens.id_token, accessToken: tokens.access_token };
}

/**
 * Navigates to Gitea's consent page, from which callback.html returns here. The promise never settles.
 *
 * @param {string} clientId
 * @returns {Promise<never>}
 */
export async function requestConsent(clientId) {
  const { url } = await createAuthorizationRequest(clientId);
  sessionStorage.setItem('assistant:return-url', location.href);
  location.assign(url);
  return new Promise(() => {});
}
