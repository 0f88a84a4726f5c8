import { sql, type Kysely } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  const steps = [
    db.schema
      .alterTable('catalog')
      .addColumn('change_id', 'text', (column) => column.notNull().defaultTo('')),
    db.schema
      .alterTable('catalog')
      .addColumn('restored_at', 'bigint', (column) => column.notNull().defaultTo(0)),
    db.schema
      .createTable('database_state')
      .addColumn('id', 'integer', (column) => column.primaryKey().notNull())
      .addColumn('fingerprint', 'text')
      .addColumn('watermark', 'bigint', (column) => column.notNull())
      .addColumn('recovering', 'integer', (column) => column.notNull()),
    db.schema
      .createIndex('deliveries_by_webhook_type_next_at')
      .on('deliveries')
      .columns(['webhook', 'type', 'next_at']),
    // The catalog is now always read whole.
    db.schema.dropIndex('records_by_version'),
  ];
  for (const step of steps) await step.execute();
  await sql`insert into database_state (id, watermark, recovering) values (1, 0, 0)`.execute(db);
}
