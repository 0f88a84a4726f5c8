import type { Kysely } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  await db.schema
    .createTable('mcp_checks')
    .addColumn('server', 'text', (column) => column.primaryKey().notNull())
    .addColumn('next_at', 'bigint', (column) => column.notNull())
    .addColumn('checked_at', 'bigint')
    .addColumn('failure_count', 'integer', (column) => column.notNull())
    .addColumn('result', 'text', (column) => column.notNull())
    .execute();
}
