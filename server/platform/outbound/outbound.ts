// The HTTP client for every URL that an owner can configure. It enforces `outboundDomains` and prevents SSRF.
import { lookup } from 'node:dns/promises';
import { request } from 'undici';
import type { Settings } from '../../../protocol/admin/settings.ts';
import { formatHostAndPort, isAllowedDomain } from './addresses.ts';
import { createAgent, isPrivateLiteral, createPrivateAddressError, type HostResolver } from './agent.ts';
import { ACCEPT_ENCODING } from './decompress.ts';
import { OutboundError, createOutboundRefusedError, createUnreachableError } from './errors.ts';
import { isRedirect, keepsMethod, MAX_REDIRECTS, getNextHop, type Hop } from './redirects.ts';
import { toResponse } from './response.ts';

/** Adds credentials to a copy of each hop, just before it is sent. */
type Authorize = (hop: Hop) => void | Promise<void>;

/** Each fetch function follows the standard one, but rejects with an OutboundError. None has a timeout: pass a signal. */
export interface Outbound {
  fetch: typeof fetch;
  /** For the model provider. Ignores `outboundDomains`, which restricts tools and must not disable the chat. */
  providerFetch: typeof fetch;
  /** For the identity provider's key set. Ignores `outboundDomains` too, and reads at most 1 MB. */
  jwksFetch: typeof fetch;
  /** For an OAuth provider's endpoints. Reads at most 100 kB. */
  tokenFetch: typeof fetch;
  createAuthorizedFetch(authorize: Authorize): typeof fetch;
  /** Applies every rule that needs no DNS lookup, and throws if one forbids `url`. */
  assertAllowedUrl(url: URL, options?: Pick<FetchOptions, 'ignoreOutboundDomains'>): void;
  /** Aborts all requests and closes all connections. */
  close(): Promise<void>;
}

interface FetchOptions {
  authorize?: Authorize;
  /** Reading a body rejects past this many decoded bytes. */
  maxBytes?: number;
  ignoreOutboundDomains?: boolean;
}

/** A key set is parsed whole, and a real one has a few kB. */
const MAX_JWKS_BYTES = 1_000_000;
const MAX_TOKEN_REPLY_BYTES = 100_000;

interface OutboundDependencies {
  getSettings(): Pick<Settings, 'outboundDomains'>;
  /** `SYNCANIX_PRIVATE_HOSTS`: each `host:port` that may have a non-public address. */
  privateHosts: string[];
  resolveHost?: HostResolver;
}

/** The one rule that also applies to requests that a browser sends. */
export function assertAllowedDomain({ outboundDomains }: Pick<Settings, 'outboundDomains'>, url: URL): void {
  if (!isAllowedDomain(outboundDomains, url))
    throw createOutboundRefusedError(`${url.hostname} is not among the outboundDomains in the settings.`);
}

export function createOutbound({
  getSettings,
  privateHosts,
  resolveHost = (host) => lookup(host, { all: true }),
}: OutboundDependencies): Outbound {
  const publicAgent = createAgent(resolveHost, { publicOnly: true });
  const privateAgent = createAgent(resolveHost, { publicOnly: false });
  const isAllowedPrivateHost = (url: URL) => privateHosts.includes(formatHostAndPort(url));

  function assertAllowedUrl(url: URL, { ignoreOutboundDomains }: FetchOptions = {}): void {
    if (!/^https?:$/.test(url.protocol))
      throw createOutboundRefusedError('Only http and https URLs can be requested.');
    if (url.username || url.password)
      throw createOutboundRefusedError('A URL can’t hold a user name or a password.');
    if (!ignoreOutboundDomains) assertAllowedDomain(getSettings(), url);
    if (isPrivateLiteral(url) && !isAllowedPrivateHost(url))
      throw createPrivateAddressError(formatHostAndPort(url));
  }

  async function sendHop(
    hop: Hop,
    signal: AbortSignal | undefined,
    options: FetchOptions,
  ): Promise<Response> {
    assertAllowedUrl(hop.url, options);
    const authorizedHop = { ...hop, url: new URL(hop.url), headers: new Headers(hop.headers) };
    await options.authorize?.(authorizedHop);
    const { method, url, headers, body } = authorizedHop;
    try {
      const responseData = await request(url, {
        dispatcher: isAllowedPrivateHost(url) ? privateAgent : publicAgent,
        method,
        headers: {
          'user-agent': 'Syncanix',
          ...Object.fromEntries(headers),
          'accept-encoding': ACCEPT_ENCODING,
        },
        body,
        signal,
      });
      return toResponse(responseData, options.maxBytes);
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof OutboundError) throw error;
      throw createUnreachableError(url.host, error as NodeJS.ErrnoException, false);
    }
  }

  function createFetch(options: FetchOptions = {}): typeof fetch {
    return async (input, init) => {
      const signal = init?.signal ?? (input instanceof Request ? input.signal : undefined);
      const url = new URL(input instanceof Request ? input.url : input);
      assertAllowedUrl(url, options);
      const initialRequest = new Request(input, { ...init, signal: null });
      const { method, headers, redirect: redirectMode } = initialRequest;
      const body = initialRequest.body ? await initialRequest.bytes() : undefined;
      let hop: Hop = { method, url, headers, body, isCrossOrigin: false, redirectCount: 0 };
      let mayHaveSideEffect = false;
      try {
        for (;;) {
          const response = await sendHop(hop, signal, options);
          if (!isRedirect(response) || redirectMode === 'manual')
            return Object.defineProperties(response, {
              url: { value: hop.url.href },
              redirected: { value: hop.redirectCount > 0 },
              sentAs: { value: hop.method },
            });
          await response.body?.cancel();
          mayHaveSideEffect ||= !keepsMethod(response);
          if (redirectMode === 'error')
            throw createOutboundRefusedError(`${hop.url.host} answered with a redirect.`);
          if (hop.redirectCount === MAX_REDIRECTS)
            throw createOutboundRefusedError(`${url.host} redirected more than ${MAX_REDIRECTS} times.`);
          hop = getNextHop(hop, response);
        }
      } catch (error) {
        if (error instanceof OutboundError && mayHaveSideEffect) error.unsent = false;
        throw error;
      }
    };
  }

  return {
    fetch: createFetch(),
    providerFetch: createFetch({ ignoreOutboundDomains: true }),
    jwksFetch: createFetch({ ignoreOutboundDomains: true, maxBytes: MAX_JWKS_BYTES }),
    tokenFetch: createFetch({ maxBytes: MAX_TOKEN_REPLY_BYTES }),
    createAuthorizedFetch: (authorize) => createFetch({ authorize }),
    assertAllowedUrl,
    async close() {
      await Promise.all([publicAgent.destroy(), privateAgent.destroy()]);
    },
  };
}
