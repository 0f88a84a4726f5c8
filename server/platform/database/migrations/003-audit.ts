import { sql, type Kysely } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  const createIndex = (name: string, table: string, ...columns: string[]) =>
    db.schema.createIndex(`${table}_${name}`).on(table).columns(columns);
  const isSet = (column: string) => [sql.ref(column), 'is not', null] as const;

  const steps = [
    db.schema.alterTable('calls').addColumn('decided_by', 'text'),
    db.schema.alterTable('calls').addColumn('ended_at', 'bigint'),
    db.schema.dropIndex('calls_by_visitor_id'),
    db.schema.dropIndex('calls_by_user_id'),
    // Each filter of the audit log reads its rows in order, and stops after a page.
    createIndex('of_visitor', 'calls', 'visitor_id', 'created_at', 'id'),
    createIndex('of_user', 'calls', 'user_id', 'created_at', 'id').where(...isSet('user_id')),
    createIndex('of_staff', 'calls', 'decided_by', 'created_at', 'id').where(...isSet('decided_by')),
    createIndex('of_tool_in_state', 'calls', 'tool', 'state', 'created_at', 'id'),
    createIndex('of_actor', 'changes', 'actor', 'at', 'id'),
    createIndex('of_record', 'changes', 'collection', 'name', 'at', 'id'),
    // A user of the MCP surface keeps one conversation, however many calls it has.
    createIndex('open_of_visitor', 'calls', 'visitor_id', 'expires_at').where(...isSet('expires_at')),
    createIndex('open_in_conversation', 'calls', 'conversation_id', 'expires_at').where(
      ...isSet('expires_at'),
    ),
    // For retention and erasure.
    createIndex('by_age', 'entries', 'at'),
    createIndex('by_age', 'visitors', 'created_at'),
    createIndex('of_visitor', 'deliveries', 'visitor_id').where(...isSet('visitor_id')),
  ];
  for (const step of steps) await step.execute();
}
