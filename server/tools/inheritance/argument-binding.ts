import { isExactObject } from '../../../protocol/exact-json.ts';
import { getOwnProperty, type JsonObject } from '../../../protocol/json.ts';
import { mergeBoundArguments } from '../../../protocol/merge-bound-arguments.ts';
import { hasNameConflict } from '../../../tool-runtime/http/template/pairs.ts';
import { ApiError, quoteInput } from '../../platform/errors.ts';
import { mapTemplateErrors } from '../executors/remote.ts';
import type { ArgumentBinding, BoundArgument, Caller } from '../resolved-tool.ts';
import { listContainers, listDeclaredNames, normalizeArgumentName } from './argument-paths.ts';
import { resolveBoundValue } from './bound-values.ts';
import type { Inheritance } from './inherit.ts';

/** @param inputSchema The tool's schema without its bound arguments. */
export function createArgumentBinding(inheritance: Inheritance, inputSchema: JsonObject): ArgumentBinding {
  const { tool, boundArguments, reservedNames, secretNames } = inheritance;

  function resolveValues(selected: BoundArgument[], caller: Caller): JsonObject {
    return selected.reduce<JsonObject>((values, argument) => {
      const value = { [argument.name]: mapTemplateErrors(() => resolveBoundValue(tool, argument, caller)) };
      const { container } = argument;
      return mergeBoundArguments(values, container === undefined ? value : { [container]: value });
    }, {});
  }

  /** An open schema accepts undeclared names, so leaving an argument out of the schema is not enough. */
  function findReservedKey(fields: unknown, container?: string): string | undefined {
    if (!isExactObject(fields)) return undefined;
    const declaredNames = new Set(listDeclaredNames(inputSchema, container));
    return Object.keys(fields).find(
      (key) =>
        !declaredNames.has(key) &&
        reservedNames.some((name) => hasNameConflict(normalizeArgumentName(key), name)),
    );
  }

  function assertNotSupplied(args: JsonObject): void {
    const reservedKey = [
      findReservedKey(args),
      ...listContainers(tool).map((container) => findReservedKey(getOwnProperty(args, container), container)),
    ].find((key) => key !== undefined);
    if (reservedKey !== undefined)
      throw new ApiError(400, 'invalid_args', `The site sets ${quoteInput(reservedKey)} itself. Omit it.`);
    for (const { container } of boundArguments)
      if (container !== undefined && Object.hasOwn(args, container) && !isExactObject(args[container]))
        throw new ApiError(400, 'invalid_args', `${quoteInput(container)} must be an object.`);
  }

  return {
    paths: boundArguments,
    assertNotSupplied,
    resolvePublicValues: (caller) =>
      resolveValues(
        boundArguments.filter(({ boundName }) => !secretNames.includes(boundName)),
        caller,
      ),
    addValues(args, caller) {
      assertNotSupplied(args);
      return mergeBoundArguments(args, resolveValues(boundArguments, caller));
    },
  };
}
