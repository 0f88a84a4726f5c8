import { createOutboundRefusedError } from './errors.ts';

/** One request of a redirect chain. */
export interface Hop {
  method: string;
  url: URL;
  headers: Headers;
  body?: Uint8Array;
  /** True if this or an earlier redirect left the initial origin. */
  isCrossOrigin: boolean;
  redirectCount: number;
}

export const MAX_REDIRECTS = 5;

/** Any other header may be a credential, whatever its name. */
const CROSS_ORIGIN_SAFE_HEADERS = [
  'accept',
  'accept-language',
  'content-type',
  'user-agent',
  'idempotency-key',
];

export const isRedirect = ({ status, headers }: Response): boolean =>
  [301, 302, 303, 307, 308].includes(status) && headers.has('location');

/** Unlike a browser, this keeps POST on 301: a GET would skip the write, and its response would imply success. */
export const keepsMethod = ({ status }: Response): boolean => status !== 302 && status !== 303;

/** The request that follows the redirect `response`. Credentials are dropped once the chain leaves its origin. */
export function getNextHop(hop: Hop, response: Response): Hop {
  const location = response.headers.get('location') ?? '';
  if (!URL.canParse(location, hop.url))
    throw createOutboundRefusedError(`${hop.url.host} redirected to something that is not a URL.`);
  const url = new URL(location, hop.url);
  const isCrossOrigin = hop.isCrossOrigin || url.origin !== hop.url.origin;
  const headers = new Headers(
    [...hop.headers].filter(([name]) => !isCrossOrigin || CROSS_ORIGIN_SAFE_HEADERS.includes(name)),
  );
  const becomesGet =
    response.status === 303 ? hop.method !== 'HEAD' : !keepsMethod(response) && hop.method === 'POST';
  const nextHop = { url, headers, isCrossOrigin, redirectCount: hop.redirectCount + 1 };
  if (!becomesGet) return { ...hop, ...nextHop };
  headers.delete('content-type');
  return { method: 'GET', ...nextHop };
}
