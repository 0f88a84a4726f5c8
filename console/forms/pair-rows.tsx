// Editable lists of names and values, such as headers.
import type { JSX } from 'preact';
import { createFieldError } from '../api/errors.ts';
import type { FieldBinding } from './draft.ts';
import { TextField } from './fields.tsx';
import { RowListField } from './row-list-field.tsx';

export type PairRow = { name: string; value: string };

export const toPairRows = (pairs: [name: string, value: string][]): PairRow[] =>
  pairs.map(([name, value]) => ({ name, value }));

/** Unlike `parsePairRows`, it accepts any rows. */
export const toPairRecord = (rows: PairRow[]): Record<string, string> =>
  Object.fromEntries(rows.map(({ name, value }) => [name.trim(), value]));

/** Skips empty rows. Throws an error for `field` if a name is missing or repeated. */
export function parsePairRows(field: string, rows: PairRow[]): Record<string, string> {
  const pairs = rows
    .filter(({ name, value }) => name || value)
    .map(({ name, value }) => [name.trim(), value] as const);
  const names = pairs.map(([name]) => name);
  const duplicateName = names.find((name, index) => names.indexOf(name) < index);
  if (names.includes('')) throw createFieldError(field, 'Must have a name in each row');
  if (duplicateName) throw createFieldError(field, `"${duplicateName}" is there twice`);
  return Object.fromEntries(pairs);
}

export const PairListField = (
  props: FieldBinding<PairRow[]> & { legend: string; noun: string; hint?: string },
): JSX.Element => (
  <RowListField emptyRow={{ name: '', value: '' }} {...props}>
    {(bindCell) => (
      <>
        <TextField isCode {...bindCell('name', 'Name')} />
        <TextField isCode {...bindCell('value', 'Value')} />
      </>
    )}
  </RowListField>
);
