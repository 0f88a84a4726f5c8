// Detects an MCP server's request for OAuth while its tools are listed.
import type { RequestChannel } from '../../../tool-runtime/relay/channel.ts';
import { ApiError } from '../../platform/errors.ts';
import { parseBearerChallenge, type BearerChallenge } from '../../tools/credentials/bearer-challenge.ts';

const MESSAGES_BY_CODE = {
  authorization_required:
    'The MCP server answered 401, and asks for authorization. Connect an account, or choose a connection with a token that it accepts.',
  insufficient_scope: 'The MCP server answered 403, because the token lacks a scope.',
};

export class ChallengeError extends ApiError {
  readonly challenge: BearerChallenge;

  constructor(challenge: BearerChallenge) {
    const code = challenge.isInsufficientScope ? 'insufficient_scope' : 'authorization_required';
    super(409, code, MESSAGES_BY_CODE[code]);
    this.challenge = challenge;
  }
}

/** Returns `channel` with a `fetch` that rejects with a `ChallengeError` if the response asks for a token or a scope. */
export const rejectChallenges = (channel: RequestChannel): RequestChannel => ({
  ...channel,
  async fetch(url, init) {
    const response = await channel.fetch(url, init);
    const challenge = parseBearerChallenge(response);
    if (!challenge || (response.status === 403 && !challenge.isInsufficientScope)) return response;
    await response.body?.cancel();
    throw new ChallengeError(challenge);
  },
});
