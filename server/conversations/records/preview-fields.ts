import pluralize from 'pluralize';
import { truncateText } from '../../../protocol/display/truncate.ts';
import { getOwnProperty, isObject, type JsonObject } from '../../../protocol/json.ts';
import { MAX_PREVIEW_FIELDS } from '../../../protocol/limits.ts';
import type { PreviewField } from '../../../protocol/wire/call-details.ts';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import { splitPath } from '../../tools/results/paths.ts';
import { isSecretField, maskSecrets, toDisplayValue } from './field-values.ts';
import { selectIdentifyingKeys } from './identifying-fields.ts';
import { listOldValues } from './old-values.ts';
import { getRecordValue, unwrapRecord } from './record-data.ts';
import { describeResource, getRequestPath, type ToolInvocation } from './resource.ts';

/** Each value is from `parseForDisplay`. */
export interface PreviewInput {
  /** The read's mapped result, or its text if it is not JSON. */
  data: unknown;
  /** The owner's `preview.fields`. If it is empty, the fields that identify the record are chosen. */
  paths: string[];
  tool: ResolvedTool;
  args: JsonObject;
  readTool: ResolvedTool;
  readArgs: JsonObject;
}

const MAX_EXCERPT_LENGTH = 300;

const toExcerpt = (value: unknown) =>
  typeof value === 'string' ? truncateText(value, MAX_EXCERPT_LENGTH) : value;

function listConfiguredFields(data: unknown, paths: string[]): PreviewField[] {
  return paths.flatMap((path) => {
    const value = getRecordValue(data, path);
    if (value === undefined) return [];
    return { path, value: maskSecrets(splitPath(path).at(-1) ?? '', value) };
  });
}

/** Returns `issue.` if `write` acts below the issue that `read` returns, so that no field passes for its object's. */
function getParentPrefix(write: ToolInvocation, read: ToolInvocation): string {
  const [{ collections }, readResource] = [describeResource(write.tool), describeResource(read.tool)];
  const parent = readResource.collections.at(-1);
  const isBelow =
    collections.length > readResource.collections.length &&
    getRequestPath(write).startsWith(getRequestPath(read));
  // The segment could be a credential, which is not a word.
  return isBelow && parent && /^[a-z_-]{1,30}$/.test(parent.segment)
    ? `${pluralize.singular(parent.segment).replaceAll('-', '_')}.`
    : '';
}

/** Omits the fields of a parent record that repeat an argument which selected it, unless no other field would remain. */
function omitRepeatedArguments(fields: PreviewField[], read: ToolInvocation): PreviewField[] {
  const requestPath = getRequestPath(read);
  const otherFields = fields.filter(
    ({ path = '', value }) =>
      typeof value !== 'string' ||
      !(getOwnProperty(read.args, path) === value || requestPath.endsWith(`/${value}`)),
  );
  return otherFields.length ? otherFields : fields;
}

/** Returns the fields that identify the record, followed by those that the call replaces. The caller limits their size. */
export function buildPreviewFields({
  data,
  paths,
  tool,
  args,
  readTool,
  readArgs,
}: PreviewInput): PreviewField[] {
  if (typeof data === 'string')
    return data.trim() && !paths.length && !isSecretField('', data)
      ? [{ path: 'text', value: toExcerpt(data.trim()) }]
      : [];
  const record = unwrapRecord(data) ?? {};
  const [write, read] = [
    { tool, args },
    { tool: readTool, args: readArgs },
  ];
  // A list at the write's own path is what the record contains, such as a directory's files, even with one item.
  if (!paths.length && Array.isArray(data) && getRequestPath(write) === getRequestPath(read))
    return data.length ? [{ path: 'items', value: toDisplayValue(data) }] : [];
  const prefix = paths.length ? '' : getParentPrefix(write, read);
  const identifyingFields = paths.length
    ? listConfiguredFields(data, paths)
    : selectIdentifyingKeys(record).map((path): PreviewField => ({
        path,
        value: toExcerpt(toDisplayValue(record[path])),
      }));
  const fields = new Map(
    (prefix ? omitRepeatedArguments(identifyingFields, read) : identifyingFields).map((field) => [
      field.path,
      field,
    ]),
  );
  const oldValues = listOldValues(record, write, read);
  for (const { path, value, newValue, argumentPath } of oldValues) {
    // Records that replace records are compared whole. An ID is compared with the old record's name.
    const hasRecords = Array.isArray(newValue) && newValue.some(isObject);
    const oldValue = hasRecords ? maskSecrets('', value) : toDisplayValue(value);
    fields.set(path, { path, value: oldValue, replacedBy: argumentPath });
  }
  return [...fields.values()]
    .slice(0, MAX_PREVIEW_FIELDS)
    .map((field) => ({ ...field, path: prefix + field.path }));
}
