import { stringifyExact } from '../../../protocol/exact-json.ts';
import { hasMatch, OUTPUT_PATH, resolvePaths } from '../../../tool-runtime/replies/mapping.ts';
import { containsPath } from '../../forms/field-path.ts';
import { isContainer } from '../../ui/json.ts';

interface ResponseField {
  /** In output mapping syntax, such as `items[].name`. */
  path: string;
  key: string;
  depth: number;
  /** The field's first value as JSON, or "list of N" for a list of objects. Empty for an object. */
  sample: string;
}

const MAX_SAMPLE_LENGTH = 120;

/** Returns `value` if it is an object, or the objects in it if it is an array, each with its path. */
function listRecords(value: unknown, path: string): [record: object, path: string][] {
  if (Array.isArray(value)) return value.flatMap((item) => listRecords(item, `${path}[]`));
  return isContainer(value) ? [[value, path]] : [];
}

function formatSample(value: unknown): string {
  if (Array.isArray(value) && listRecords(value, '').length) return `list of ${value.length}`;
  return isContainer(value) && !Array.isArray(value) ? '' : stringifyExact(value).slice(0, MAX_SAMPLE_LENGTH);
}

/** The mapping is edited as trimmed lines, so a path with a line break or outer whitespace can't be expressed. */
const isMappablePath = (path: string): boolean => OUTPUT_PATH.test(path) && !/\n|^\s|\s$/.test(path);

/** Lists each field of `values` once, parents first. Array items are merged, since their fields may differ. */
export function listResponseFields(values: unknown[], parentPath = '', depth = 0): ResponseField[] {
  const occurrences = values
    .flatMap((value) => listRecords(value, parentPath))
    .flatMap(([record, recordPath]) =>
      Object.entries(record).map(([key, value]) => ({
        path: recordPath ? `${recordPath}.${key}` : key,
        key,
        value,
      })),
    );
  return [...Map.groupBy(occurrences, ({ path }) => path)]
    .filter(([path]) => isMappablePath(path))
    .flatMap(([path, group]) => {
      const fieldValues = group.map(({ value }) => value);
      return [
        { path, key: group[0]!.key, depth, sample: formatSample(fieldValues[0]) },
        ...listResponseFields(fieldValues, path, depth + 1),
      ];
    });
}

export const isPathMapped = (output: string[], path: string): boolean =>
  output.some((mappedPath) => containsPath(mappedPath, path));

/** Returns `errorOutput` without each path that a longer one narrows in `value`, as `error.message` narrows `error`. */
export function listEffectiveErrorPaths(value: unknown, errorOutput: string[]): string[] {
  const paths = resolvePaths(value, errorOutput);
  const isNarrowed = (path: string) =>
    paths.some(
      (otherPath) => otherPath !== path && containsPath(path, otherPath) && hasMatch(value, [otherPath]),
    );
  return paths.filter((path) => !isNarrowed(path));
}

const PAGING_KEY =
  /^(next(page|cursor|(page)?token)?|has(more|nextpage)|endcursor|total(count|pages|results|items))$/i;

/** Lists the fields that tell of further pages, if `output` passes none of them. */
export function listHiddenPagingPaths(output: string[], fields: ResponseField[]): string[] {
  const paths = fields
    .filter(({ path, key }) => !path.includes('[') && PAGING_KEY.test(key.replaceAll('_', '')))
    .map(({ path }) => path);
  return output.length && !paths.some((path) => isPathMapped(output, path)) ? paths : [];
}

/** Returns `output` with `path` added or removed. Removing it from a mapped parent keeps the parent's other fields. */
export function toggleOutputPath(
  output: string[],
  fields: ResponseField[],
  path: string,
  isSelected: boolean,
): string[] {
  const remainingPaths = output.filter((mappedPath) => !containsPath(path, mappedPath));
  if (isSelected) return [...remainingPaths, path];
  return remainingPaths.flatMap((mappedPath) => {
    if (!containsPath(mappedPath, path)) return mappedPath;
    const keptPaths = fields
      .map((field) => field.path)
      .filter(
        (fieldPath) =>
          containsPath(mappedPath, fieldPath) &&
          !containsPath(fieldPath, path) &&
          !containsPath(path, fieldPath),
      );
    // Only the outermost paths are needed.
    return keptPaths.filter(
      (keptPath) =>
        !keptPaths.some((otherPath) => otherPath !== keptPath && containsPath(otherPath, keptPath)),
    );
  });
}
