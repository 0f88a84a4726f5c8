// The part of a server-side request that concerns its credential: waiting for it, and one retry after a 401.
import { DeliveryError, raceWithAbort, type RequestChannel } from '../../../tool-runtime/relay/channel.ts';
import { ApiError } from '../../platform/errors.ts';
import type { Hop } from '../../platform/outbound/redirects.ts';
import { parseBearerChallenge } from '../credentials/bearer-challenge.ts';
import type { Credential, CredentialField } from '../credentials/credentials.ts';
import type { ProvidedCredential } from '../credentials/provider.ts';
import { REJECTION_INTERVAL_MS } from '../credentials/tokens/token-state.ts';

type ChannelResponse = Awaited<ReturnType<RequestChannel['fetch']>>;

const NO_NEW_TOKEN_MESSAGE = `The request was not retried after the 401, because there was no newer access token. A 401 causes at most one token request in ${REJECTION_INTERVAL_MS / 1_000} s.`;

export interface AuthorizedRequest {
  channel: RequestChannel;
  signal: AbortSignal;
  getCredential(rejectedToken?: string): Promise<ProvidedCredential | undefined>;
  send(credential: Credential | undefined): Promise<ChannelResponse>;
  /** Tells the owner why a 401 was not retried. */
  recordCause(cause: string): void;
}

/** A request that was not sent, because its credential could not be had. The message is for the owner. */
export class CredentialError extends ApiError {
  readonly unsent = true;
  readonly final = true;
}

function applyField(
  { url, headers }: Hop,
  { in: location, field, value }: CredentialField,
  isSameOrigin: boolean,
): void {
  if (location === 'header') {
    if (isSameOrigin) headers.set(field, value);
    return;
  }
  // A redirect often repeats the query, including the key. The other pairs keep their exact encoding.
  const isCredentialPair = (pair: string): boolean =>
    isSameOrigin ? new URLSearchParams(pair).has(field) : new URLSearchParams(pair).get(field) === value;
  const pairs = url.search
    .slice(1)
    .split('&')
    .filter((pair) => pair && !isCredentialPair(pair));
  if (isSameOrigin) pairs.push(`${encodeURIComponent(field)}=${encodeURIComponent(value)}`);
  url.search = pairs.join('&');
}

/** Adds `credential` to a same-origin hop, and strips it from the query of any other hop. */
export function applyCredential(hop: Hop, { fields }: Credential, isSameOrigin: boolean): void {
  for (const field of fields) applyField(hop, field, isSameOrigin);
}

async function waitForCredential(
  { channel, signal, getCredential }: AuthorizedRequest,
  rejectedToken?: string,
): Promise<ProvidedCredential | undefined> {
  try {
    const credential = await raceWithAbort(signal, getCredential(rejectedToken));
    channel.secrets.push(...new Set(credential?.secrets).difference(new Set(channel.secrets)));
    return credential;
  } catch (error) {
    if (error instanceof ApiError)
      throw new CredentialError(error.status, error.code, error.issues?.[0]?.message ?? error.message);
    const cause = signal.aborted
      ? 'did not arrive within the timeout'
      : 'could not be read from the database';
    throw new CredentialError(409, 'unreachable', `The connection’s access token ${cause}.`);
  }
}

/** After a redirect, the first hop may have had a side effect, and the 401 may come from another server. */
const isTokenRejected = ({ status, redirected }: Response): boolean => status === 401 && !redirected;

/** Policy can change, and the deadline can pass, while a request waits for its token. */
const canStillSend = async ({ channel, signal }: AuthorizedRequest): Promise<boolean> =>
  (await channel.isStillAllowed()) && !signal.aborted;

async function sendAndReportScopes(
  { send }: AuthorizedRequest,
  credential: ProvidedCredential | undefined,
): Promise<ChannelResponse> {
  const response = await send(credential);
  const challenge = response.redirected ? undefined : parseBearerChallenge(response);
  if (challenge?.isInsufficientScope) await credential?.reportMissingScopes?.(challenge.scopes);
  return response;
}

/** Sends the request with its credential. After a 401 to an access token, sends it once more with a new one. */
export async function sendAuthorized(request: AuthorizedRequest): Promise<ChannelResponse> {
  request.signal.throwIfAborted();
  const credential = await waitForCredential(request);
  if (credential?.hasWaited && !(await canStillSend(request)))
    throw new DeliveryError('The request was not sent: the call timed out or is no longer allowed.', {
      unsent: true,
      final: true,
    });
  const response = await sendAndReportScopes(request, credential);
  if (!credential?.accessToken) return response;
  if (!isTokenRejected(response)) {
    if (response.ok) await credential.reportAcceptance?.(true);
    return response;
  }

  const renewed = await waitForCredential(request, credential.accessToken).catch(async (error: unknown) => {
    await response.body?.cancel();
    throw error;
  });
  if (renewed?.accessToken === credential.accessToken) {
    request.recordCause(renewed.problemMessage ?? NO_NEW_TOKEN_MESSAGE);
    await renewed.reportAcceptance?.(false);
    return response;
  }
  if (!(await canStillSend(request))) return response;
  await response.body?.cancel();
  const retryResponse = await sendAndReportScopes(request, renewed);
  if (retryResponse.ok || isTokenRejected(retryResponse)) await renewed?.reportAcceptance?.(retryResponse.ok);
  return retryResponse;
}
