import type { Kysely } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  await db.schema
    .createTable('connection_tokens')
    .addColumn('grant_id', 'text', (column) => column.primaryKey().notNull())
    .addColumn('connection', 'text', (column) => column.notNull())
    .addColumn('sealed', 'text')
    .addColumn('refresh_at', 'bigint')
    .addColumn('expires_at', 'bigint')
    .addColumn('rejected_at', 'bigint')
    .addColumn('problem', 'text')
    .addColumn('failure_count', 'integer', (column) => column.notNull().defaultTo(0))
    .addColumn('retry_at', 'bigint')
    .addColumn('lease_id', 'text')
    .addColumn('lease_expires_at', 'bigint')
    .execute();
}
