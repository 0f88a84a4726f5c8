// The placeholders that the visitor's verified token fills, and that no argument can.
import { getClaimValue } from '../../../protocol/claims.ts';
import { isObject, type JsonObject } from '../../../protocol/json.ts';
import type { HttpTool } from '../../../protocol/tools/http.ts';
import {
  CLAIM_PLACEHOLDER_PREFIX,
  isClaimPlaceholder,
  listPlaceholders,
  splitTemplate,
  splitUrlTemplate,
  throwTemplateError,
  isUserPlaceholder,
} from './placeholders.ts';
import type { SourceSettings } from '../../../protocol/tools/source-settings.ts';

export const toClaimName = (placeholder: string): string =>
  placeholder.slice(CLAIM_PLACEHOLDER_PREFIX.length);

/** Lists the placeholders in each string of `value`. */
export function scanPlaceholders(value: unknown): string[] {
  if (typeof value === 'string') return listPlaceholders(splitTemplate(value));
  return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(scanPlaceholders) : [];
}

/** Distinct and sorted. It does not parse `request`, so it also accepts an invalid one. */
export function listUserPlaceholders({ url, headers, query, body }: HttpTool['request']): string[] {
  const names = [...listPlaceholders(splitUrlTemplate(url)), ...scanPlaceholders([headers, query, body])];
  return [...new Set(names.filter(isUserPlaceholder))].sort();
}

/** `listUserPlaceholders`, with those in the templates that a tool inherits. An MCP tool has no `request`. */
export function listAllUserPlaceholders(
  request: HttpTool['request'] | undefined,
  { headers, boundArguments }: SourceSettings,
): string[] {
  const ownNames = request ? listUserPlaceholders(request) : [];
  return [...new Set([...ownNames, ...scanPlaceholders([headers, boundArguments])])].sort();
}

/** The NAME of each `{{user.claims.NAME}}` in `request`. */
export const listRequiredClaims = (request: HttpTool['request']): string[] =>
  listUserPlaceholders(request).filter(isClaimPlaceholder).map(toClaimName);

/** Throws a `TemplateError` if there is no value, because omitting the field would remove its restriction. */
export function getUserValue(placeholder: string, user: string | null, claims: JsonObject | null): unknown {
  if (!isClaimPlaceholder(placeholder))
    return user ?? throwTemplateError('The request names the visitor, who is not signed in.');
  const name = toClaimName(placeholder);
  return (
    getClaimValue(claims, name) ?? throwTemplateError(`The visitor’s token has no usable claim "${name}".`)
  );
}
