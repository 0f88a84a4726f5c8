// A call stores its bound values apart from its arguments: people and policy see both, and the model only the arguments.
import { parseExact, stringifyExact } from '../../../protocol/exact-json.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { mergeBoundArguments } from '../../../protocol/merge-bound-arguments.ts';
import type { Caller, ResolvedTool } from '../../tools/resolved-tool.ts';
import type { Call } from './call.ts';

/** Returns the value for `Call.boundArgsJson`. Throws an `ApiError` if a value can't be converted. */
export function resolveBoundArgsJson(
  { binding }: Pick<ResolvedTool, 'binding'>,
  caller: Caller,
): string | undefined {
  return binding?.paths.length ? stringifyExact(binding.resolvePublicValues(caller)) : undefined;
}

/** Returns the arguments of a call with its bound values. */
export function getFullArgsJson({
  argsJson,
  boundArgsJson,
}: Pick<Call, 'argsJson' | 'boundArgsJson'>): string {
  if (!boundArgsJson) return argsJson;
  return stringifyExact(
    mergeBoundArguments(parseExact(argsJson) as JsonObject, parseExact(boundArgsJson) as JsonObject),
  );
}
