import { parse as parseCookies } from 'hono/utils/cookie';
import { HEADER_NAME } from '../../protocol/http-headers.ts';
import type { HeadersProvider } from '../../protocol/page-api.ts';

const getMetaContent = (name: string) =>
  document.querySelector<HTMLMetaElement>(`meta[name="${name}"]`)?.content;

const getHiddenInputValue = (name: string) =>
  document.querySelector<HTMLInputElement>(`input[type=hidden][name="${name}"]`)?.value;

/** Lists where frameworks put their token, with the header that each expects. For one header, the first token wins. */
function listTokenCandidates(): [headerName: string, token: string | undefined][] {
  const cookies = parseCookies(document.cookie);
  const getCookie = (name: string) => cookies[`__Host-${name}`] ?? cookies[name];
  return [
    // Rails and Laravel
    ['X-CSRF-Token', getMetaContent('csrf-token')],
    // Spring Security
    [
      getMetaContent('_csrf_header') || 'X-CSRF-Token',
      getMetaContent('_csrf') || getHiddenInputValue('_csrf'),
    ],
    // Django. The cookie follows a sign-in in another tab, which the form does not.
    ['X-CSRFToken', getCookie('csrftoken') || getHiddenInputValue('csrfmiddlewaretoken')],
    // Angular, Axios, and the back ends that serve them
    ['X-XSRF-Token', getCookie('XSRF-TOKEN')],
  ];
}

/** The default headers provider: the page's CSRF tokens, for same-origin writes. */
export const getCsrfHeaders: HeadersProvider = ({ method, url }) => {
  const isWrite = !/^(GET|HEAD|OPTIONS)$/i.test(method);
  if (!isWrite || new URL(url, location.href).origin !== location.origin) return undefined;
  const headers = new Headers();
  for (const [name, token = ''] of listTokenCandidates()) {
    // Another application on the host may have set the cookie, and an invalid header would fail the request.
    if (HEADER_NAME.test(name) && /^[ -~]+$/.test(token) && !headers.has(name)) headers.set(name, token);
  }
  return Object.fromEntries(headers);
};
