import type { Context } from 'hono';
import { ApiError } from '../errors.ts';

/**
 * Throws 403 for a request that a page on another origin initiated (CSRF). SameSite cookies are not sufficient: the
 * host site may be on a sibling subdomain or another port, which count as the same site.
 */
export function assertSameOrigin({ req }: Context, publicUrl: string): void {
  const fetchSite = req.header('sec-fetch-site');
  const origin = req.header('origin');
  // Browsers send Sec-Fetch-Site only to https and localhost, but send Origin with every write.
  const isSameOrigin = fetchSite
    ? fetchSite === 'same-origin' || fetchSite === 'none'
    : !origin || origin === new URL(publicUrl).origin || origin === `http://${req.header('host')}`;
  if (!isSameOrigin)
    throw new ApiError(403, 'cross_origin', 'This request came from a page on another origin.');
}
