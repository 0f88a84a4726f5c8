// Builds the arguments of a preview read from those of the call that it previews.
import { isLosslessNumber, isNumber } from 'lossless-json';
import { flattenSchema, getPropertySchema } from '../../../protocol/display/schema.ts';
import { parseExact, stringifyExact } from '../../../protocol/exact-json.ts';
import { getOwnProperty, type JsonObject } from '../../../protocol/json.ts';
import { lookUpName } from '../../../protocol/rules.ts';
import { fillJsonTemplate } from '../../../tool-runtime/http/template/body.ts';
import { catchTemplateError } from '../../../tool-runtime/http/template/placeholders.ts';
import { ApiError } from '../../platform/errors.ts';
import type { Caller, ResolvedTool } from '../../tools/resolved-tool.ts';
import { resolveBoundArgsJson } from '../calls/bound-arguments.ts';
import type { Call } from '../calls/call.ts';

/** Two operations of one API may declare the same ID as a string and as a number. */
function convertIdType(value: unknown, { type }: JsonObject): unknown {
  if (type === 'string' && (typeof value === 'number' || isLosslessNumber(value)))
    return stringifyExact(value);
  const expectsNumber = type === 'integer' || type === 'number';
  return expectsNumber && typeof value === 'string' && isNumber(value) ? parseExact(value) : value;
}

/**
 * Returns JSON text, without the arguments whose placeholder has no value. Returns undefined if none has a value,
 * since the read would then find some other record, or if a value is invalid at its position.
 */
export function buildReadArguments(
  template: JsonObject,
  argsJson: string,
  readSchema: JsonObject,
): string | undefined {
  const args = parseExact(argsJson) as JsonObject;
  const usedValues: unknown[] = [];
  const getValue = (name: string) => {
    const value = lookUpName(args, name) ?? undefined;
    usedValues.push(value);
    return value;
  };
  const { result: readArgs } = catchTemplateError(
    () => fillJsonTemplate(template, { getValue }) as JsonObject,
  );
  if (!readArgs) return undefined;
  if (usedValues.length && usedValues.every((value) => value === undefined)) return undefined;

  const schema = flattenSchema(readSchema, readSchema);
  const entries = Object.entries(readArgs).map(([name, value]) => [
    name,
    convertIdType(value, flattenSchema(getPropertySchema(schema, name), readSchema)),
  ]);
  return stringifyExact(Object.fromEntries(entries));
}

/**
 * Removes from `argsJson` the arguments that `readTool` binds. Returns undefined if it binds one to another value, since
 * the read would then find some other record, or if `caller` lacks a bound value.
 */
export function separateBoundArguments(
  readTool: ResolvedTool,
  argsJson: string,
  caller: Caller,
): Pick<Call, 'argsJson' | 'boundArgsJson'> | undefined {
  let boundArgsJson: string | undefined;
  try {
    boundArgsJson = resolveBoundArgsJson(readTool, caller);
  } catch (error) {
    if (error instanceof ApiError) return undefined;
    throw error;
  }
  if (!boundArgsJson) return { argsJson };
  const args = parseExact(argsJson) as JsonObject;
  const boundArgs = parseExact(boundArgsJson) as JsonObject;
  for (const { name, container } of readTool.binding?.paths ?? []) {
    if (container !== undefined || !Object.hasOwn(args, name)) continue;
    if (String(getOwnProperty(boundArgs, name)) !== String(args[name])) return undefined;
    delete args[name];
  }
  return { argsJson: stringifyExact(args), boundArgsJson };
}
