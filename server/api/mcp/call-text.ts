// Renders a call's preview and arguments as lines of plain text, for an elicitation.
import { describeCall } from '../../../protocol/display/describe-call.ts';
import type { DisplayField, DisplayValue } from '../../../protocol/display/display-value.ts';
import { formatSingleLine } from '../../../protocol/display/single-line.ts';
import type { CallPreview } from '../../../protocol/wire/call-details.ts';
import type { Call } from '../../conversations/calls/call.ts';
import { toCallItem } from '../../conversations/calls/views.ts';
import { getFullArgsJson } from '../../conversations/calls/bound-arguments.ts';

/** In characters. Each row repeats its path, so rows can be far longer than the arguments; above this, JSON is shown. */
const MAX_ROWS_LENGTH = 100_000;
/** Commas bound the number of values, each of which is costly to describe. With more, JSON is shown too. */
const MAX_COMMA_COUNT = 2_000;

/** Formats `value` within one row. A container gets here only as an old value. */
function formatValue(value: DisplayValue): string {
  switch (value.kind) {
    case 'none':
    case 'empty':
      return `(${value.kind})`;
    case 'boolean':
      return value.value ? 'Yes' : 'No';
    case 'number':
    case 'text':
      return value.text;
    case 'choice':
    case 'name':
    case 'date':
      return `${value.text} (${value.raw})`;
    case 'decoded':
      return `${value.text} (decoded from Base64)`;
    case 'binary':
      return `(binary data, ${value.text})`;
    case 'list':
      return value.items.map(formatValue).join(', ');
    case 'object':
      return value.fields.map((field) => `${field.label}: ${formatValue(field.value)}`).join(', ');
  }
}

function listChildren(value: DisplayValue): DisplayField[] {
  if (value.kind === 'object') return value.fields;
  if (value.kind !== 'list') return [];
  return value.items.map((item, index) => ({ key: `${index}`, label: `${index + 1}`, value: item }));
}

/** Yields one row for each leaf value, labelled with its path. An old value has a row of its own. */
function* generateRows(fields: DisplayField[], parentPath = ''): Generator<string> {
  for (const { label, value, oldValue, isDefault, isTruncated } of fields) {
    const path = parentPath + formatSingleLine(label);
    const formatRow = (note: string, shownValue: DisplayValue) =>
      `${path}${note}: ${formatSingleLine(formatValue(shownValue))}`;
    const children = listChildren(value);
    if (oldValue) yield formatRow(isTruncated ? ' (now, shortened)' : ' (now)', oldValue);
    const note = oldValue ? ' (new)' : `${isDefault ? ' (default)' : ''}${isTruncated ? ' (shortened)' : ''}`;
    if (children.length) yield* generateRows(children, `${path}${note} › `);
    else yield formatRow(note, value);
  }
}

/** Returns undefined if the rows exceed `MAX_ROWS_LENGTH`. */
function listArgumentRows(fields: DisplayField[]): string[] | undefined {
  const rows: string[] = [];
  let totalLength = 0;
  for (const row of generateRows(fields)) {
    totalLength += row.length;
    if (totalLength > MAX_ROWS_LENGTH) return undefined;
    rows.push(row);
  }
  return rows;
}

function describePreviewProblem({ state, httpStatus, isTruncated }: CallPreview): string | undefined {
  if (state === 'ready') return isTruncated ? 'Only a part of it is shown.' : undefined;
  if (state === 'unavailable') return 'It can’t be shown.';
  if (state !== 'failed') return 'It did not load in time.';
  return httpStatus === 404 ? 'It was not found.' : 'It could not be loaded.';
}

const indentRow = (row: string) => `  ${row}`;

/** The arguments come last and are indented, so that a key from the model can't pass for a field of the record. */
export function formatCallLines(call: Call): string[] {
  const isDense = call.argsJson.split(',').length > MAX_COMMA_COUNT;
  const item = toCallItem(isDense ? { ...call, argsJson: '{}' } : call);
  const { recordFields, argumentFields } = describeCall(item, { locale: 'en', timeZone: 'UTC' });
  const argumentRows = (!isDense && listArgumentRows(argumentFields)) || [
    `Arguments: ${formatSingleLine(getFullArgsJson(call))}`,
  ];
  if (!call.preview) return argumentRows;
  const problem = describePreviewProblem(call.preview);
  const recordRows = [...generateRows(recordFields), ...(problem ? [problem] : [])];
  const formatSection = (heading: string, rows: string[]) =>
    rows.length ? [heading, ...rows.map(indentRow)] : [];
  return [...formatSection('The record:', recordRows), ...formatSection('The request:', argumentRows)];
}
