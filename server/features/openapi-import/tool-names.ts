import type { ImportedApi } from '../../../protocol/admin/openapi.ts';
import { buildImportedName } from '../../catalog/imported-name.ts';
import { computeHexDigest } from '../../platform/digest.ts';
import { omitParameterNames } from './merge/operation-paths.ts';
import type { OperationKey } from './worker-messages.ts';

/** Tried in order. An operation is a previous tool's if both give a key that no other unmatched one gives. */
const MATCH_KEYS: ((operation: { operation: string; id?: string }) => string | undefined)[] = [
  ({ operation }) => operation,
  ({ id }) => id,
  ({ operation }) => omitParameterNames(operation),
];

/**
 * Maps each operation to a tool name. An operation in `previousTools` keeps its name, and so its settings, if its ID or
 * its path has changed, or both its ID and the names of its path parameters.
 */
export function assignToolNames(
  source: string,
  operations: OperationKey[],
  previousTools: ImportedApi['tools'],
): Map<string, string> {
  const getPreferredName = ({ operation, id }: OperationKey) =>
    buildImportedName(source, /[a-z]/i.test(id) ? id : operation).slice(0, 128);

  const names = new Map<string, string>();
  const usedNames = new Set<string>();
  function assignName({ operation }: OperationKey, name: string) {
    names.set(operation, name);
    usedNames.add(name);
  }
  const listUnnamed = () => operations.filter(({ operation }) => !names.has(operation));

  for (const getKey of MATCH_KEYS) {
    const unmatchedTools = Object.entries(previousTools).filter(([name]) => !usedNames.has(name));
    const toolsByKey = Map.groupBy(unmatchedTools, ([, { operation, operationId }]) =>
      getKey({ operation, id: operationId }),
    );
    for (const [key, candidates] of Map.groupBy(listUnnamed(), getKey)) {
      const tools = toolsByKey.get(key);
      if (candidates.length === 1 && tools?.length === 1) assignName(candidates[0]!, tools[0]![0]);
    }
  }
  // A record without `operationId` is matched here, by the name that the ID gave it.
  for (const key of listUnnamed()) {
    const name = getPreferredName(key);
    assignName(
      key,
      usedNames.has(name) ? `${name.slice(0, 100)}_${computeHexDigest(key.operation, 6)}` : name,
    );
  }
  return new Map(operations.map(({ operation }) => [operation, names.get(operation)!]));
}
