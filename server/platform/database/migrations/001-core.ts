import { sql, type ColumnDefinitionBuilder, type Kysely } from 'kysely';

const setNotNull = (column: ColumnDefinitionBuilder) => column.notNull();
const setPrimaryKey = (column: ColumnDefinitionBuilder) => column.primaryKey().notNull();
const setForeignKey = (parent: string) => (column: ColumnDefinitionBuilder) =>
  column.notNull().references(`${parent}.id`).onDelete('cascade');

export async function up(db: Kysely<unknown>): Promise<void> {
  const createTable = (name: string) => db.schema.createTable(name);
  const createIndex = (name: string, ...columns: string[]) =>
    db.schema
      .createIndex(`${name}_by_${columns.join('_')}`)
      .on(name)
      .columns(columns);
  const createPartialIndex = (name: string, ...columns: string[]) =>
    createIndex(name, ...columns).where(sql.ref(columns.at(-1) ?? ''), 'is not', null);

  const steps = [
    createTable('catalog')
      .addColumn('id', 'integer', setPrimaryKey)
      .addColumn('version', 'integer', setNotNull),
    createTable('records')
      .addColumn('collection', 'text', setNotNull)
      .addColumn('name', 'text', setNotNull)
      .addColumn('version', 'integer', setNotNull)
      .addColumn('value', 'text', setNotNull)
      .addPrimaryKeyConstraint('records_key', ['collection', 'name']),
    createTable('changes')
      .addColumn('id', 'text', setPrimaryKey)
      .addColumn('at', 'bigint', setNotNull)
      .addColumn('actor', 'text', setNotNull)
      .addColumn('collection', 'text', setNotNull)
      .addColumn('name', 'text', setNotNull)
      .addColumn('before', 'text')
      .addColumn('after', 'text'),
    createTable('sightings')
      .addColumn('kind', 'text', setNotNull)
      .addColumn('name', 'text', setNotNull)
      .addColumn('at', 'bigint', setNotNull)
      .addColumn('detail', 'text', setNotNull)
      .addPrimaryKeyConstraint('sightings_key', ['kind', 'name']),
    createTable('visitors')
      .addColumn('id', 'text', setPrimaryKey)
      .addColumn('user_id', 'text')
      .addColumn('claims', 'text')
      .addColumn('revoked', 'integer', setNotNull)
      .addColumn('created_at', 'bigint', setNotNull),
    createTable('conversations')
      .addColumn('id', 'text', setPrimaryKey)
      .addColumn('visitor_id', 'text', setForeignKey('visitors'))
      .addColumn('rev', 'integer', setNotNull)
      .addColumn('updated_at', 'bigint', setNotNull)
      .addColumn('wake_at', 'bigint')
      .addColumn('data', 'text', setNotNull)
      .addColumn('page', 'text'),
    createTable('entries')
      .addColumn('conversation_id', 'text', setForeignKey('conversations'))
      .addColumn('seq', 'integer', setNotNull)
      .addColumn('id', 'text', setNotNull)
      .addColumn('rev', 'integer', setNotNull)
      .addColumn('at', 'bigint', setNotNull)
      .addColumn('data', 'text', setNotNull)
      .addPrimaryKeyConstraint('entries_key', ['conversation_id', 'seq']),
    createTable('calls')
      .addColumn('id', 'text', setPrimaryKey)
      .addColumn('conversation_id', 'text', setForeignKey('conversations'))
      .addColumn('visitor_id', 'text', setNotNull)
      .addColumn('user_id', 'text')
      .addColumn('tool', 'text', setNotNull)
      .addColumn('state', 'text', setNotNull)
      .addColumn('seq', 'integer', setNotNull)
      .addColumn('rev', 'integer', setNotNull)
      .addColumn('created_at', 'bigint', setNotNull)
      .addColumn('expires_at', 'bigint')
      .addColumn('data', 'text', setNotNull),
    createTable('usage')
      .addColumn('day', 'text', setPrimaryKey)
      .addColumn('input_tokens', 'bigint', setNotNull)
      .addColumn('output_tokens', 'bigint', setNotNull),
    createTable('deliveries')
      .addColumn('id', 'text', setPrimaryKey)
      .addColumn('webhook', 'text', setNotNull)
      .addColumn('type', 'text', setNotNull)
      .addColumn('visitor_id', 'text')
      .addColumn('payload', 'text', setNotNull)
      .addColumn('state', 'text', setNotNull)
      .addColumn('attempts', 'text', setNotNull)
      .addColumn('created_at', 'bigint', setNotNull)
      .addColumn('next_at', 'bigint'),
    // The table that rate-limiter-flexible expects.
    createTable('rate_limits')
      .addColumn('key', 'varchar(255)', setPrimaryKey)
      .addColumn('points', 'integer', (column) => column.notNull().defaultTo(0))
      .addColumn('expire', 'bigint'),

    createIndex('records', 'version'),
    createIndex('changes', 'at', 'id'),
    createPartialIndex('visitors', 'user_id'),
    createIndex('conversations', 'visitor_id'),
    createIndex('conversations', 'updated_at', 'id'),
    createPartialIndex('conversations', 'wake_at'),
    createIndex('entries', 'conversation_id', 'rev'),
    createIndex('entries', 'conversation_id', 'id').unique(),
    createIndex('calls', 'conversation_id', 'rev'),
    createIndex('calls', 'conversation_id', 'seq'),
    createIndex('calls', 'created_at', 'id'),
    createIndex('calls', 'state', 'created_at', 'id'),
    createIndex('calls', 'tool', 'created_at', 'id'),
    createIndex('calls', 'visitor_id'),
    createPartialIndex('calls', 'user_id'),
    createPartialIndex('calls', 'expires_at'),
    createIndex('deliveries', 'webhook', 'created_at', 'id'),
    createPartialIndex('deliveries', 'next_at'),
  ];
  for (const step of steps) await step.execute();
  await sql`insert into catalog (id, version) values (1, 0)`.execute(db);
}
