// Fills the template of a bound argument, and converts the value to the argument's type.
import { isLosslessNumber, isNumber } from 'lossless-json';
import { parseExact } from '../../../protocol/exact-json.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { RemoteTool } from '../../../protocol/tools/tool.ts';
import {
  fillValue,
  splitTemplate,
  throwTemplateError,
} from '../../../tool-runtime/http/template/placeholders.ts';
import { getUserValue } from '../../../tool-runtime/http/template/user-placeholders.ts';
import { findArgumentSchemas } from '../argument-schemas.ts';
import type { BoundArgument, Caller } from '../resolved-tool.ts';
import { getToolSchema } from './argument-paths.ts';

/** Returns undefined if `value` has no exact equivalent of the JSON Schema type `type`. */
function convertValue(value: unknown, type: unknown): unknown {
  const text = String(value);
  if (type === undefined) return value;
  if (type === 'string') return text;
  if (type === 'boolean') return /^(true|false)$/.test(text) ? text === 'true' : undefined;
  // `isNumber` rejects "007", which may be another user than "7".
  const isNumeric = type === 'number' || (type === 'integer' && /^-?\d+$/.test(text));
  return isNumeric && isNumber(text) ? parseExact(text) : undefined;
}

/** Lists the forms of `value` that `schemas` allow. An array argument gets it as its only item. */
function listConversions(value: unknown, schemas: JsonObject[], itemSchemas: JsonObject[] = []): unknown[] {
  return schemas
    .flatMap(({ type }) => [type].flat())
    .flatMap((type) =>
      type === 'array'
        ? listConversions(value, itemSchemas).map((item) => [item])
        : [convertValue(value, type)],
    )
    .filter((conversion) => conversion !== undefined);
}

/** Throws a `TemplateError` if `caller` lacks a value that the template needs, or if it can't be converted. */
export function resolveBoundValue(
  tool: RemoteTool,
  argument: BoundArgument,
  { user, claims }: Caller,
): unknown {
  const { name, container, template } = argument;
  const value =
    typeof template === 'string'
      ? fillValue(splitTemplate(template), (placeholder) => getUserValue(placeholder, user, claims ?? null))
      : template;
  const [topLevelName = name, ...subpath] = container === undefined ? [name] : [container, name];
  const findSchemas = (...keys: string[]) =>
    findArgumentSchemas(getToolSchema(tool), topLevelName, [...subpath, ...keys]);
  const conversions = listConversions(value, findSchemas(), findSchemas('0'))
    // The MCP client would round such a number.
    .filter((conversion) => tool.kind === 'http' || ![conversion].flat().some(isLosslessNumber));
  if (!conversions.length)
    throwTemplateError(`The bound value of "${name}" does not have that argument’s type.`);
  return conversions.includes(value) ? value : conversions[0];
}
