import { MAX_SCOPE_COUNT } from './tokens/token-state.ts';

/** The Bearer challenge of a `WWW-Authenticate` header (RFC 6750, section 3). Its values are untrusted. */
export interface BearerChallenge {
  /** Whether the response is a 403 for a token that lacks `scopes`. */
  isInsufficientScope: boolean;
  scopes: string[];
  /** RFC 9728. */
  resourceMetadataUrl: URL | undefined;
}

const SCOPE_TOKEN = /^[!#-[\]-~]{1,200}$/;
const AUTH_PARAMETER = /(?<![\w-])([\w-]+) ?= ?(?:"((?:[^"\\]|\\.)*)"|([^\s,"]*))/g;

export const parseScopes = (scope = ''): string[] =>
  scope
    .split(' ')
    .filter((token) => SCOPE_TOKEN.test(token))
    .slice(0, MAX_SCOPE_COUNT);

/** Returns undefined unless `response` is a 401 or a 403 with a Bearer challenge. */
export function parseBearerChallenge({ status, headers }: Response): BearerChallenge | undefined {
  if (status !== 401 && status !== 403) return undefined;
  const [, text] = /(?:^|, *)Bearer\b(.*)/i.exec(headers.get('www-authenticate') ?? '') ?? [];
  if (text === undefined) return undefined;
  const parameters = new Map<string, string>();
  // A later challenge in the same header may repeat a name.
  for (const [, name = '', quoted, bare = ''] of text.matchAll(AUTH_PARAMETER))
    parameters.getOrInsert(name.toLowerCase(), quoted ?? bare);
  return {
    isInsufficientScope: status === 403 && parameters.get('error') === 'insufficient_scope',
    scopes: parseScopes(parameters.get('scope')),
    resourceMetadataUrl: URL.parse(parameters.get('resource_metadata') ?? '') ?? undefined,
  };
}
