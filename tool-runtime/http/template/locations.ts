import type { ArgumentSlot } from '../../relay/tool-request.ts';
import { isSinglePlaceholder, type TemplateParts } from './placeholders.ts';

export type ArgumentLocation = Pick<ArgumentSlot, 'queryField' | 'pathIndex'>;

/** Locates each placeholder that is a whole path segment or query value. `unboundNames` are sent under their own names. */
export function locateArguments(
  path: TemplateParts,
  query: [name: string, value: TemplateParts][],
  unboundNames: string[],
): Map<string, ArgumentLocation> {
  const locations = new Map<string, ArgumentLocation>(
    unboundNames.map((name) => [name, { queryField: name }]),
  );
  for (const [queryField, parts] of query)
    if (isSinglePlaceholder(parts)) locations.set(parts[1]!, { queryField });
  const indexedPath = path.map((part, index) => (index % 2 ? `{${index}}` : part)).join('');
  for (const [pathIndex, segment] of indexedPath.split('/').entries())
    if (/^\{\d+\}$/.test(segment)) locations.set(path[Number(segment.slice(1, -1))]!, { pathIndex });
  return locations;
}
