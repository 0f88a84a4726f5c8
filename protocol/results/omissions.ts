import type { Omission } from '../calls.ts';
import { appendToPath, isCollection, isContainer, type JsonNode } from './json-tree.ts';

export const MAX_OMISSIONS = 20;
export const MAX_PATH_LENGTH = 200;

/** Lists the containers in `node` that lack children, outermost first. `path` is that of `node`. */
export function listOmittedChildren(node: JsonNode, path: string, omissions: Omission[] = []): Omission[] {
  if (!isContainer(node) || omissions.length >= MAX_OMISSIONS) return omissions;
  const { children, omittedCount } = node;
  if (omittedCount) {
    const unit = isCollection(node) ? 'items' : 'fields';
    omissions.push({ path, unit, keptCount: children.length, totalCount: children.length + omittedCount });
  }
  for (const [index, child] of children.entries())
    if (isContainer(child)) listOmittedChildren(child, appendToPath(path, node, index), omissions);
  return omissions;
}

/** Combines the omissions of two successive reductions of one result, so that each total is that of the original. */
export function mergeOmissions(earlier: Omission[] = [], later: Omission[] = []): Omission[] {
  const findByPath = (omissions: Omission[], { path }: Omission) =>
    omissions.find((omission) => omission.path === path);
  return [
    ...later.map((omission) => ({
      ...omission,
      totalCount: (findByPath(earlier, omission) ?? omission).totalCount,
    })),
    ...earlier.filter((omission) => !findByPath(later, omission)),
  ].slice(0, MAX_OMISSIONS);
}
