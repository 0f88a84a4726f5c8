import { createFieldError, quoteInput } from '../../platform/errors.ts';
import type { OperationKey } from './worker-messages.ts';

/** Each list holds operation keys, operation IDs or tool names. */
export interface OperationSelection {
  operations?: string[];
  exclude?: string[];
}

const normalizeSelector = (selector: string) =>
  selector.trim().replace(/^\S+(?= )/, (method) => method.toUpperCase());

/**
 * Without `operations`, selects every outcome that is not excluded.
 * @param names The tool name of each operation.
 */
export function selectOperations<Outcome extends OperationKey>(
  outcomes: Outcome[],
  names: Map<string, string>,
  selection: OperationSelection,
): { selected: Outcome[]; excluded: Outcome[] } {
  const getSelectors = ({ operation, id }: OperationKey) => [
    operation,
    normalizeSelector(id),
    names.get(operation) ?? '',
  ];

  function findOutcomes(field: keyof OperationSelection): Outcome[] {
    const requestedSelectors = new Set(selection[field]?.map(normalizeSelector));
    const knownSelectors = new Set(outcomes.flatMap(getSelectors));
    const unknownSelector = [...requestedSelectors].find(
      (selector) => !selector || !knownSelectors.has(selector),
    );
    if (unknownSelector !== undefined)
      throw createFieldError(field, `The document has no operation "${unknownSelector.slice(0, 200)}".`);
    return outcomes.filter((outcome) =>
      getSelectors(outcome).some((selector) => requestedSelectors.has(selector)),
    );
  }

  const excluded = new Set(selection.exclude && findOutcomes('exclude'));
  const selected = selection.operations
    ? findOutcomes('operations')
    : outcomes.filter((outcome) => !excluded.has(outcome));
  const duplicate = selected.find((outcome) => excluded.has(outcome));
  if (duplicate)
    throw createFieldError('exclude', `${quoteInput(duplicate.operation)} is also in "operations".`);
  return { selected, excluded: [...excluded] };
}
