// Classifies the fields of a response by their names. The patterns match snake case.
import type { JsonObject } from '../../../protocol/json.ts';
import { toSnakeCase } from '../../../protocol/tools/names.ts';
import { isSecretField } from '../../conversations/records/field-values.ts';

/**
 * - `identifier`: marks an object as a record that can be fetched on its own.
 * - `summary`: a name, a state, the main content, or another value that a later call may take.
 * - `setting`: a flag that configures a feature of the record.
 * - `page_link`: the address of a page that a person can open.
 * - `self_link`: the record's own address, which may be such a page or an API endpoint.
 * - `noise`: other addresses, images, checksums and rendered copies of a text.
 */
export type FieldRole =
  'secret' | 'paging' | 'identifier' | 'summary' | 'setting' | 'page_link' | 'self_link' | 'noise' | 'other';

const PAGING_NAME =
  /(^|_)(next|cursor|has_more|(page|paging|pagination|continuation|sync)_token)(_|$)|^(paging|pagination|page_info)$/;
const SECRET_NAMES = [
  /(^|_)(tokens?|credentials?|signature|authorization|cookies?|psk|jwt)(_|$)/,
  /(?<!public|project|issue|object|primary|foreign|partition|sort|row)_key$/,
  // These can hold a secret under any name, and a hook's address is often its only authentication.
  /(^|_)(env|env_vars|headers|config|(web)?hook)$/,
];
/** A neutral name, and the name of another field by which its record is recognized as a credential. */
const SECRET_NAME_PAIRS = [
  [/^key$/, /^(last_?used|expires)/i],
  [/^values?$/, /^(is_?)?(secret|masked|sensitive)$/i],
] as const;
const SETTING_NAME = /^(allow|has|enable|can|ignore|use|default|auto[a-z]*)_/;

/** The first match applies. */
const NAME_PATTERNS: [FieldRole, RegExp][] = [
  ['page_link', /^((html|web|display)_(url|link)|permalink)$/],
  ['summary', /(^|_)download_url$/],
  ['self_link', /^(url|uri|href|link)$/],
  ['noise', /(^|_)(urls?|uri|href|links|avatar|gravatar|icon|thumbnail|html|etag|md5|sha1|checksum)$/],
  ['noise', /^(node_id|gravatar_id|typename|self|verification)$/],
  ['identifier', /^(id|uu?id|guid|[gis]id|slug|sha|sku|login|username)$/],
  ['summary', /^(key|number|index|ref|code|handle|owner)$|_ids?$/],
  ['summary', /^((full|display|first|last|tag|file)_?)?name$|^(title|label|display|subject|path)$/],
  ['summary', /^(state|status|type|body|message|text|content|value|quantity|amount|price|total|currency)$/],
];

const isSecretName = (name: string, siblingNames: string[]): boolean =>
  SECRET_NAMES.some((pattern) => pattern.test(name)) ||
  SECRET_NAME_PAIRS.some(
    ([pattern, siblingPattern]) =>
      pattern.test(name) && siblingNames.some((sibling) => siblingPattern.test(sibling)),
  );

/** `schema` is the flattened schema of the field `name`. */
export function getFieldRole(name: string, schema: JsonObject, siblingNames: string[]): FieldRole {
  const snakeCaseName = toSnakeCase(name);
  if (PAGING_NAME.test(snakeCaseName) && !/secret|passw/.test(snakeCaseName)) return 'paging';
  if ([schema.type].flat().includes('boolean')) return SETTING_NAME.test(snakeCaseName) ? 'setting' : 'other';
  const isDeclaredSecret = schema.format === 'password' || schema.writeOnly === true;
  if (isDeclaredSecret || isSecretName(snakeCaseName, siblingNames) || isSecretField(name, 'text'))
    return 'secret';
  return NAME_PATTERNS.find(([, pattern]) => pattern.test(snakeCaseName))?.[0] ?? 'other';
}
