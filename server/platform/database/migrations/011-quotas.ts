import { sql, type ColumnDefinitionBuilder, type Kysely } from 'kysely';

const setNotNull = (column: ColumnDefinitionBuilder) => column.notNull();

export async function up(db: Kysely<unknown>): Promise<void> {
  const createChargeIndex = (name: string, ...columns: string[]) =>
    db.schema.createIndex(`quota_charges_${name}`).on('quota_charges').columns(columns);
  const isSet = (column: string) => [sql.ref(column), 'is not', null] as const;

  const steps = [
    db.schema
      .createTable('quota_tools')
      .addColumn('tool', 'text', (column) => column.primaryKey().notNull())
      .addColumn('backfilled_version', 'text')
      .addColumn('retention_ms', 'bigint', setNotNull),
    db.schema
      .createTable('quota_charges')
      .addColumn('id', 'text', setNotNull)
      .addColumn('measure', 'text', setNotNull)
      .addColumn('tool', 'text', setNotNull)
      .addColumn('subject', 'text')
      .addColumn('visitor_id', 'text')
      .addColumn('at', 'bigint', setNotNull)
      .addColumn('amount', 'text', setNotNull)
      .addPrimaryKeyConstraint('quota_charges_key', ['id', 'measure']),
    createChargeIndex('of_tool', 'tool', 'at'),
    createChargeIndex('of_subject', 'subject', 'tool', 'at').where(...isSet('subject')),
    createChargeIndex('of_visitor', 'visitor_id').where(...isSet('visitor_id')),
    db.schema
      .createTable('quota_buckets')
      .addColumn('series', 'text', setNotNull)
      .addColumn('start_at', 'bigint', setNotNull)
      .addColumn('amount', 'text', setNotNull)
      .addPrimaryKeyConstraint('quota_buckets_key', ['series', 'start_at']),
  ];
  for (const step of steps) await step.execute();
}
