import type { Kysely } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  await db.schema
    .createTable('call_results')
    .addColumn('call_id', 'text', (column) =>
      column.primaryKey().notNull().references('calls.id').onDelete('cascade'),
    )
    .addColumn('data', 'text', (column) => column.notNull())
    .execute();
}
