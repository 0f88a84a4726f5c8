import type { DisplayField, DisplayValue } from '../../../protocol/display/display-value.ts';

/** A table with more columns would not fit the panel. */
const MAX_COLUMN_COUNT = 3;

const isFlat = ({ value }: DisplayField) => value.kind !== 'list' && value.kind !== 'object';
const serializeKeys = (fields: DisplayField[]) => JSON.stringify(fields.map(({ key }) => key));

/** Returns each item's fields if `items` are 2 or more flat objects with the same 2 to MAX_COLUMN_COUNT keys. */
export function getTableRows(items: DisplayValue[]): DisplayField[][] | undefined {
  const rows = items.map((item) => (item.kind === 'object' ? item.fields : []));
  const [columns = []] = rows;
  if (rows.length < 2 || columns.length < 2 || columns.length > MAX_COLUMN_COUNT) return undefined;
  const keys = serializeKeys(columns);
  return rows.every((row) => row.every(isFlat) && serializeKeys(row) === keys) ? rows : undefined;
}
