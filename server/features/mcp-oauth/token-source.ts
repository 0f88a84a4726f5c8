import { TokenError, type TokenSource } from '../../tools/credentials/tokens/token-source.ts';
import { parseGrant } from './grant.ts';

/** Refreshes the tokens of an `mcpOAuth` connection. */
export const mcpOAuthSource: TokenSource = {
  async requestTokens({ secret, previousTokens, fetch }) {
    if (!previousTokens?.refreshToken)
      throw new TokenError('The access token has ended, and there is no refresh token. Connect again.', {
        isPermanent: true,
      });
    // Loaded on demand, since it imports the MCP client SDK.
    const { refreshTokens } = await import('./tokens.ts');
    return refreshTokens(parseGrant(secret), previousTokens.refreshToken, fetch);
  },

  listSecrets(secret) {
    const { client_secret: clientSecret } = parseGrant(secret).client;
    return clientSecret ? [clientSecret] : [];
  },
};
