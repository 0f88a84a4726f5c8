import { sql, type ColumnDefinitionBuilder, type Kysely } from 'kysely';

const setNotNull = (column: ColumnDefinitionBuilder) => column.notNull();

export async function up(db: Kysely<unknown>): Promise<void> {
  const steps = [
    db.schema
      .createTable('daily_usage')
      .addColumn('day', 'text', setNotNull)
      .addColumn('resource', 'text', setNotNull)
      .addColumn('requester', 'text', setNotNull)
      .addColumn('amount', 'bigint', setNotNull)
      .addPrimaryKeyConstraint('daily_usage_key', ['day', 'resource', 'requester']),
    db.schema
      .createTable('ability_lists')
      .addColumn('id', 'text', (column) => column.primaryKey().notNull())
      .addColumn('data', 'text', setNotNull),
    db.schema
      .alterTable('conversations')
      .addColumn('ability_list_id', 'text', (column) => column.references('ability_lists.id')),
    db.schema
      .createIndex('conversations_by_ability_list')
      .on('conversations')
      .column('ability_list_id')
      .where(sql.ref('ability_list_id'), 'is not', null),
    db.schema.alterTable('calls').addColumn('requester', 'text'),
    db.schema
      .createIndex('calls_by_requester')
      .on('calls')
      .column('requester')
      .where(sql.ref('requester'), 'is not', null),
    db.schema.dropIndex('conversations_by_visitor_id'),
    db.schema
      .createIndex('conversations_of_visitor')
      .on('conversations')
      .columns(['visitor_id', 'updated_at']),
    db.schema.alterTable('sightings').addColumn('reporter', 'text'),
    db.schema.alterTable('sightings').addColumn('first_at', 'bigint'),
    db.schema.alterTable('sightings').addColumn('visitor_id', 'text'),
    db.schema.alterTable('sightings').addColumn('user_id', 'text'),
  ];
  for (const step of steps) await step.execute();
  // What was spent on the day of the upgrade still counts.
  await sql`insert into daily_usage (day, resource, requester, amount)
    select day, 'tokens', 'total', input_tokens + output_tokens from usage`.execute(db);
}
