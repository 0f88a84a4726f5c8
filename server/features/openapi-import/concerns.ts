// Classifies the operations that visitors should not be offered by default.
import type { Concern } from '../../../protocol/admin/openapi.ts';
import { splitWords } from '../../platform/text-search/terms.ts';
import { omitParameterNames } from './merge/operation-paths.ts';

export interface OperationTraits {
  method: string;
  /** Without the base URL, which all operations share. */
  path: string;
  /** The operation ID, and the result of `listHeadlines`. */
  names: string[];
  isDeprecated: boolean;
  /** The path of a field of the response that holds a secret. */
  secretReplyField?: string;
}

/** The kinds of key that grant access. Any other key identifies something. */
const KEY_QUALIFIERS =
  'api|access|secret|private|pre ?shared|signing|deploy|ssh|gpg|pgp|encryption|master|license|auth|stream|host|account';
/** The kinds of token that are no secret: positions in a list, and units of text. */
const TOKEN_QUALIFIERS = 'page|paging|pagination|next|prev|previous|continuation|cursor|sync|count|max';
const TOKEN_SUFFIXES = 'count|usage|prices?';

/** These patterns match lowercase words that are separated by spaces. */
export const SECRET_WORDS = [
  `(?<!\\b(?:${TOKEN_QUALIFIERS}) )tokens?(?! (?:${TOKEN_SUFFIXES})\\b)`,
  `(?:${KEY_QUALIFIERS}) ?keys?`,
  'secrets?|credentials?|passwords?|passwd|passphrases?|jwt|(?:recovery|backup) codes?|connection strings?',
].join('|');
/** The configuration of a webhook, an OAuth client or an environment includes its secrets. */
const SECRET_RESOURCES = '(?:web ?)?hooks?|o ?auth\\d?|env(?: ?vars?)?|environment variables?';
const ADMINISTRATION_WORDS =
  'admin(?:istration|istrator)?|superuser|sudo|impersonat(?:e|ion)|(?:access|audit) ?logs?';

/** Each must be a whole path segment: `cluster` is the service's own, but `cluster-types` and `clusters` are records. */
const ADMINISTRATION_SEGMENT = new RegExp(
  `^(?:${[
    'permissions|acls?|rbac|iam|scim',
    'cluster|shards|snapshots?|backups?|telemetry',
    'audit(?: ?(?:events|trail))?|background (?:jobs|queues|tasks|workers)',
  ].join('|')})$`,
);
/** The accounts of the whole service, as opposed to those of one record, such as `/teams/{}/users`. */
const ACCOUNT_PATH = /^[^{]*?\/(users(?:\/(?:users|groups|roles))?)(\/\{\})?\/?$/i;

const PATTERNS = [
  ['secrets', new RegExp(`\\b(?:${SECRET_WORDS}|${SECRET_RESOURCES})\\b|^keys$`)],
  ['administration', new RegExp(`\\b(?:${ADMINISTRATION_WORDS})\\b`)],
] as const;

/** In "Get an invitation by token", the token only selects the record. */
const SELECTOR_CLAUSE = / (by|using|via) .*/;

export const toWordText = (text: string): string => splitWords(text.slice(0, 500)).join(' ');

/** Returns the part of `path` that names an administrative resource. `path` has no parameter names. */
function findAdministrativeResource(method: string, path: string): string | undefined {
  const [, accounts, parameter] = ACCOUNT_PATH.exec(path.slice(0, 500)) ?? [];
  const isProfileRead = method === 'GET' && !!parameter && !accounts?.includes('/');
  if (accounts && !isProfileRead) return accounts;
  return path
    .split('/')
    .map(toWordText)
    .find((words) => ADMINISTRATION_SEGMENT.test(words));
}

/** Returns the most serious concern about an operation, if there is one. */
export function findConcern({
  method,
  path,
  names,
  isDeprecated,
  secretReplyField,
}: OperationTraits): Concern | undefined {
  const texts = [
    ...omitParameterNames(path)
      .split('/')
      .map((segment) => ({ in: 'path' as const, words: toWordText(segment) })),
    ...names.map((name) => ({ in: 'name' as const, words: toWordText(name) })),
  ];
  for (const [kind, pattern] of PATTERNS) {
    for (const { in: location, words } of texts) {
      const [text] = pattern.exec(` ${words}`.replace(SELECTOR_CLAUSE, '').trim()) ?? [];
      if (text) return { kind, evidence: { in: location, text } };
    }
    if (secretReplyField) return { kind: 'secrets', evidence: { in: 'reply', text: secretReplyField } };
  }
  const resource = findAdministrativeResource(method, omitParameterNames(path));
  if (resource) return { kind: 'administration', evidence: { in: 'path', text: resource } };
  return isDeprecated ? { kind: 'deprecated' } : undefined;
}
