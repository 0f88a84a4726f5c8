import { truncateText } from '../../../../protocol/display/truncate.ts';
import { maskSecrets } from '../../../../tool-runtime/relay/mask.ts';
import { OutboundError } from '../../../platform/outbound/errors.ts';
import { TokenError, type TokenRequest, type Tokens, type TokenSource } from './token-source.ts';

/** For all HTTP requests of one refresh together. */
export const TOKEN_TIMEOUT_MS = 10_000;
const MAX_MESSAGE_LENGTH = 500;
/** A longer token exceeds the header limit of common servers. */
export const ACCESS_TOKEN = /^[!-~][ -~]{0,16000}$/;

export const listTokenSecrets = (tokens: Tokens | undefined): string[] =>
  [tokens?.accessToken, tokens?.refreshToken].filter((token) => token !== undefined);

function toTokenError(error: unknown, signal: AbortSignal): TokenError {
  if (error instanceof TokenError) return error;
  if (signal.aborted) return new TokenError(`The token request timed out after ${TOKEN_TIMEOUT_MS} ms.`);
  // Any other message may quote part of a reply, and part of a secret can't be masked.
  return new TokenError(
    error instanceof OutboundError ? error.message : 'The reply to the token request could not be read.',
  );
}

/** Runs one refresh of `source`. Never rejects: a failure resolves to an error whose message is masked and bounded. */
export async function sendTokenRequest(
  source: TokenSource,
  request: TokenRequest,
  shutdownSignal: AbortSignal,
): Promise<Tokens | TokenError> {
  const signal = AbortSignal.any([shutdownSignal, AbortSignal.timeout(TOKEN_TIMEOUT_MS)]);
  try {
    const tokens = await source.requestTokens({
      ...request,
      fetch: (input, init) => request.fetch(input, { ...init, signal, redirect: 'error' }),
    });
    if (!ACCESS_TOKEN.test(tokens.accessToken))
      throw new TokenError('The provider issued an access token that can’t be sent in a header.');
    return tokens;
  } catch (error) {
    const { message, isPermanent } = toTokenError(error, signal);
    const secrets = [...source.listSecrets(request.secret), ...listTokenSecrets(request.previousTokens)];
    const masked = maskSecrets(message, secrets).replace(/[\s\p{Cc}]+/gu, ' ');
    return new TokenError(truncateText(masked, MAX_MESSAGE_LENGTH), { isPermanent });
  }
}
