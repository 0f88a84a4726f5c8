// Works out what importing a selection does, from the dry run of the whole document.
import type { ImportResult, OperationPreview, PromptCost } from '../../../protocol/admin/openapi.ts';

/** The names of the tools that an import affects. */
export type ImportChanges = Pick<ImportResult, 'added' | 'changed' | 'removed' | 'switchedOff' | 'kept'>;

export interface PromptSize {
  /** In characters, with every tool as written. */
  length: number;
  toolCount: number;
  exceededLimit?: 'length' | 'count';
}

const listNames = (operations: OperationPreview[]): string[] => operations.map(({ name }) => name);

/** A tool that was imported before is deleted if its operation is not selected. */
export function planSelection(dryRun: ImportResult, selectedKeys: ReadonlySet<string>): ImportChanges {
  const { selected = [], unselected = [] } = Object.groupBy(dryRun.operations ?? [], ({ operation }) =>
    selectedKeys.has(operation) ? 'selected' : 'unselected',
  );
  const unselectedNames = new Set(listNames(unselected));
  const omitUnselected = (names: string[]): string[] => names.filter((name) => !unselectedNames.has(name));
  return {
    added: listNames(selected.filter(({ status }) => status === 'added')),
    changed: listNames(selected.filter(({ status }) => status === 'changed')),
    removed: [...dryRun.removed, ...listNames(unselected.filter(({ status }) => status !== 'added'))],
    switchedOff: omitUnselected(dryRun.switchedOff),
    kept: omitUnselected(dryRun.kept),
  };
}

/** Whether `actual` affects a tool in a way that `expected` does not show, or the reverse. */
export const hasPlanChanged = (expected: ImportChanges, actual: ImportChanges): boolean =>
  (['added', 'changed', 'removed', 'switchedOff'] as const).some(
    (key) => new Set(expected[key]).symmetricDifference(new Set(actual[key])).size > 0,
  );

/** Returns the size of a model request's tools while those of `operations` are enabled. */
export function getPromptSize(cost: PromptCost, operations: OperationPreview[]): PromptSize {
  // A tool that is never offered has no length.
  const lengths = operations.flatMap(({ promptLength }) => promptLength || []);
  const length = lengths.reduce((sum, toolLength) => sum + toolLength, cost.baseLength);
  const toolCount = cost.baseToolCount + lengths.length;
  if (toolCount > cost.maxToolCount) return { length, toolCount, exceededLimit: 'count' };
  return { length, toolCount, ...(length > cost.maxLength && { exceededLimit: 'length' }) };
}
