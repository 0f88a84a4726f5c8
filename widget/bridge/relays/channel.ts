import {
  DeliveryError,
  raceWithAbort,
  traceRequest,
  type RequestChannel,
  type RequestTrace,
} from '../../../tool-runtime/relay/channel.ts';
import type { PageRpc } from '../contract.ts';

export interface RelayDependencies {
  /** The page's origin. */
  origin: string;
  getSiteHeaders: PageRpc['getHeaders'];
  /** Asks the server whether policy still allows the call. */
  isStillAllowed(): Promise<boolean>;
}

const MIN_SECRET_LENGTH = 8;

/** Any of the site's headers may be a credential, unless it only describes the request. */
const isSecretHeader = ([name, value]: [string, string]) =>
  value.length >= MIN_SECRET_LENGTH && !/^(accept|content-|x-requested-with)/.test(name);

/** A channel that sends the visitor's cookies, the site's headers, and `token` as a bearer token. */
export function createBrowserChannel(
  { origin, getSiteHeaders, isStillAllowed }: RelayDependencies,
  token?: string,
  trace?: RequestTrace,
): RequestChannel {
  return {
    secrets: token ? [token] : [],
    isStillAllowed: () => isStillAllowed().catch(() => false),
    trace,

    async fetch(requestUrl, init) {
      // A blob worker has its page's origin, but no base for a relative URL.
      const url = new URL(requestUrl, origin);
      const { method, signal } = init;
      const siteHeaders = getSiteHeaders({ method, url: url.href }).then((entries) => new Headers(entries));
      const headers = await raceWithAbort(signal, siteHeaders).catch(() => {
        throw new DeliveryError('The site’s headers provider failed or gave no answer.', {
          unsent: true,
          final: true,
        });
      });
      for (const [, value] of [...headers].filter(isSecretHeader))
        this.secrets.push(value, value.replace(/^\w+ /, ''));
      new Headers(init.headers).forEach((value, name) => headers.set(name, value));
      if (token) headers.set('authorization', `Bearer ${token}`);
      traceRequest(this, method, url.href, headers, init.body?.toString());

      // A browser hides the target of a cross-origin redirect, so it can't be checked and is not followed.
      const isSameOrigin = requestUrl.startsWith('/') || url.origin === origin;
      const redirectOptions: RequestInit = isSameOrigin ? { mode: 'same-origin' } : { redirect: 'manual' };
      const response = await fetch(url, {
        ...init,
        ...redirectOptions,
        headers,
        credentials: 'include',
        cache: 'no-store',
      }).catch(() => {
        signal.throwIfAborted();
        // `fetch` rejects with the same TypeError for a network error and for these causes.
        const otherCause = isSameOrigin
          ? 'redirected to another origin, such as a sign-in service'
          : 'does not allow this site by CORS';
        throw new DeliveryError(`${url.host} gave no answer, or ${otherCause}.`, {
          unsent: false,
          final: false,
        });
      });
      if (response.type !== 'opaqueredirect') return response;
      throw new DeliveryError(`${url.host} answered with a redirect, which was not followed.`, {
        unsent: false,
        final: true,
      });
    },
  };
}
