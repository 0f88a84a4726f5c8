import type { FetchLike } from '@modelcontextprotocol/client';
import type { Background } from '../../platform/background/background.ts';
import { ApiError } from '../../platform/errors.ts';
import type { Outbound } from '../../platform/outbound/outbound.ts';

/** For all requests to the provider that one admin request causes. */
const PROVIDER_TIMEOUT_MS = 20_000;

export interface ProviderFetchDependencies {
  outbound: Outbound;
  background: Background;
}

/** Returns a `fetch` with the outbound guard and a size limit. Its deadline starts now. */
export function createProviderFetch({ outbound, background }: ProviderFetchDependencies): FetchLike {
  const signal = AbortSignal.any([background.signal, AbortSignal.timeout(PROVIDER_TIMEOUT_MS)]);
  return (url, init) =>
    outbound.tokenFetch(url, { ...init, signal }).catch((error: unknown) => {
      if (!signal.aborted) throw error;
      throw new ApiError(
        409,
        'unreachable',
        `${new URL(url).host} did not answer within ${PROVIDER_TIMEOUT_MS} ms.`,
      );
    });
}
