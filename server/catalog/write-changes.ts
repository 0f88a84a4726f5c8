import { maskRecord } from '../../tool-runtime/credentials/records.ts';
import type { Transaction } from '../platform/database/store.ts';
import { generateId } from '../platform/digest.ts';
import type { RecordChange } from './draft.ts';
import type { CatalogHead } from './snapshot.ts';

/** A change to the catalog, or to audited data that is stored elsewhere, such as the team. */
type AuditedChange = Omit<RecordChange, 'collection'> & { collection: string };

const ROWS_PER_INSERT = 200;

function* splitIntoBatches<Row>(rows: Row[]): Generator<Row[]> {
  for (let start = 0; start < rows.length; start += ROWS_PER_INSERT)
    yield rows.slice(start, start + ROWS_PER_INSERT);
}

/** Writes the new head and the changed records. A deleted record is stored as `null`, and so keeps its version. */
export async function saveChanges(
  { db }: Transaction,
  { version, changeId }: CatalogHead,
  changes: RecordChange[],
): Promise<void> {
  await db.updateTable('catalog').set({ version, change_id: changeId }).execute();
  const rows = changes.map(({ collection, name, after }) => ({
    collection,
    name,
    version,
    value: JSON.stringify(after),
  }));
  for (const batch of splitIntoBatches(rows))
    await db
      .insertInto('records')
      .values(batch)
      .onConflict((conflict) =>
        conflict
          .columns(['collection', 'name'])
          .doUpdateSet((builder) => ({ version, value: builder.ref('excluded.value') })),
      )
      .execute();
}

function toAuditValue(collection: string, value: unknown): string | null {
  if (value === null) return null;
  return JSON.stringify(collection === 'secrets' ? '(secret)' : maskRecord(collection, value));
}

/** Writes one audit row per change, with secrets and inline credentials masked. */
export async function recordChanges(
  { db }: Transaction,
  actor: string,
  changes: AuditedChange[],
): Promise<void> {
  const now = Date.now();
  const rows = changes.map(({ collection, name, before, after }) => ({
    id: generateId(),
    at: now,
    actor,
    collection,
    name,
    before: toAuditValue(collection, before),
    after: toAuditValue(collection, after),
  }));
  for (const batch of splitIntoBatches(rows)) await db.insertInto('changes').values(batch).execute();
}
