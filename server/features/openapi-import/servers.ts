import { toArray } from '../../../protocol/display/schema.ts';
import { getOwnProperty } from '../../../protocol/json.ts';
import { ApiError, createFieldError } from '../../platform/errors.ts';
import { getEntries, getKeywords, toTrimmedText, type ApiDocument } from './document.ts';
import { getSwaggerServers } from './swagger.ts';

export const createBaseUrlError = (reason: string): ApiError =>
  createFieldError(
    'baseUrl',
    `${reason} Give the address of the API, such as https://api.example.com.`,
    'needs_base_url',
  );

export interface SourceUrls {
  baseUrl: string | null;
  /** The URL that the document was fetched from. If null, a relative server URL refers to the site's origin. */
  documentUrl: string | null;
}

function resolveFirstServerUrl(servers: unknown[], documentUrl: string | null): string {
  const { url, variables } = getKeywords(servers[0]);
  const values = Object.fromEntries(getEntries(variables));
  const serverUrl = toTrimmedText(url).replace(/\{([^{}]*)\}/g, (_, name: string) => {
    const { default: value } = getKeywords(getOwnProperty(values, name));
    if (value == null) throw createBaseUrlError(`The document’s server has no default for {${name}}.`);
    return toTrimmedText(value);
  });
  if (!documentUrl && /^(\/(?!\/)|$)/.test(serverUrl)) return serverUrl;
  const base = documentUrl ?? (serverUrl.startsWith('//') ? 'https://localhost' : undefined);
  const parsed = URL.parse(serverUrl || '/', base);
  if (!parsed || !/^https?:$/.test(parsed.protocol))
    throw createBaseUrlError(
      `The document’s server, "${serverUrl.slice(0, 200)}", is not an http or https URL.`,
    );
  return parsed.origin + parsed.pathname;
}

/** The base URL without a trailing slash. `baseUrl` overrides the document's servers and the operation's `servers`. */
export function getBaseUrl(
  { root, isSwagger }: ApiDocument,
  { baseUrl, documentUrl }: SourceUrls,
  servers?: unknown,
): string {
  const declaredServers = isSwagger
    ? getSwaggerServers(root)
    : toArray(toArray(servers).length ? servers : root.servers);
  return (baseUrl ?? resolveFirstServerUrl(declaredServers, documentUrl)).replace(/\/+$/, '');
}
