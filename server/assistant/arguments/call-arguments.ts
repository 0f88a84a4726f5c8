// Converts the arguments that a model wrote to the tool's own form.
import { isExactObject, stringifyExact } from '../../../protocol/exact-json.ts';
import { isObject, type JsonObject } from '../../../protocol/json.ts';
import { areArgumentsValid } from '../../conversations/ledger/arguments.ts';
import type { ConversationTransaction } from '../../conversations/transaction.ts';
import { mayBeAlias, toAlias } from '../../tools/aliases.ts';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import type { Provider } from '../providers/clients.ts';
import { getFullSchema } from '../tool-selection/definitions.ts';
import { parseArguments } from './parse-arguments.ts';
import { repairArguments } from './repair-arguments.ts';

const originalNamesCache = new WeakMap<JsonObject, Map<string, string>>();

/** Maps every provider's alias of each property in `schema` to its name, whichever of them the model was shown. */
function collectOriginalNames(schema: JsonObject): Map<string, string> {
  const originalNames = new Map<string, string>();
  const pendingNodes: unknown[] = [schema];
  for (const node of pendingNodes) {
    if (!node || typeof node !== 'object') continue;
    for (const child of Object.values(node)) pendingNodes.push(child);
    if (!isObject(node) || !isObject(node.properties)) continue;
    for (const name of Object.keys(node.properties)) originalNames.set(toAlias(name, true), name);
  }
  return originalNames;
}

/** Replaces each alias among the keys of `value` with the parameter's name in `schema`. */
function restoreNames(value: unknown, schema: JsonObject): unknown {
  if (Array.isArray(value)) return value.map((item) => restoreNames(item, schema));
  if (!isExactObject(value)) return value;
  const restoreName = (name: string): string =>
    (mayBeAlias(name) && originalNamesCache.getOrInsertComputed(schema, collectOriginalNames).get(name)) ||
    name;
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [restoreName(key), restoreNames(child, schema)]),
  );
}

/** Converts the model's raw `input` to JSON text with the original parameter names. Only invalid arguments are repaired. */
export function toCallArguments(
  conversation: ConversationTransaction,
  tool: ResolvedTool,
  provider: Provider,
  input: string,
): { argsJson: string; omittedNames: string[] } {
  const args = parseArguments(input);
  const serialize = (value: JsonObject): string => stringifyExact(restoreNames(value, tool.inputSchema));
  const argsJson = serialize(args);
  const { args: repairedArgs, omittedNames } = repairArguments(args, getFullSchema(tool, provider).schema);
  const repairedJson = serialize(repairedArgs);
  if (repairedJson === argsJson || areArgumentsValid(tool, argsJson, conversation))
    return { argsJson, omittedNames: [] };
  return { argsJson: repairedJson, omittedNames };
}
