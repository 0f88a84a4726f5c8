import type { HeadersProvider } from '../../protocol/page-api.ts';
import { getCsrfHeaders } from './csrf-headers.ts';

/** Returns the site's headers for a browser-run `request`, as a plain object that can be posted to the worker. */
export async function getSiteHeaders(
  provider: HeadersProvider | null | undefined,
  request: Parameters<HeadersProvider>[0],
): Promise<Record<string, string>> {
  const headers = await (provider ?? getCsrfHeaders)(request);
  return Object.fromEntries(new Headers(headers ?? {}));
}
