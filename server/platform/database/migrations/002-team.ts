import type { ColumnDefinitionBuilder, Kysely } from 'kysely';

const setNotNull = (column: ColumnDefinitionBuilder) => column.notNull();
const setUnique = (column: ColumnDefinitionBuilder) => column.notNull().unique();
const setPrimaryKey = (column: ColumnDefinitionBuilder) => column.primaryKey().notNull();
const setMemberForeignKey = (column: ColumnDefinitionBuilder) =>
  column.notNull().references('members.id').onDelete('cascade');

export async function up(db: Kysely<unknown>): Promise<void> {
  // These tables have the columns that better-auth expects.
  const createAuthTable = (name: string) =>
    db.schema
      .createTable(name)
      .addColumn('id', 'text', setPrimaryKey)
      .addColumn('createdAt', 'timestamptz', setNotNull)
      .addColumn('updatedAt', 'timestamptz', setNotNull);

  const steps = [
    createAuthTable('members')
      .addColumn('name', 'text', setNotNull)
      .addColumn('email', 'text', setUnique)
      .addColumn('emailVerified', 'boolean', (column) => column.notNull().defaultTo(false))
      .addColumn('image', 'text')
      .addColumn('role', 'text', setNotNull),
    createAuthTable('sessions')
      .addColumn('userId', 'text', setMemberForeignKey)
      .addColumn('token', 'text', setUnique)
      .addColumn('expiresAt', 'timestamptz', setNotNull)
      .addColumn('ipAddress', 'text')
      .addColumn('userAgent', 'text'),
    createAuthTable('accounts')
      .addColumn('userId', 'text', setMemberForeignKey)
      .addColumn('accountId', 'text', setNotNull)
      .addColumn('providerId', 'text', setNotNull)
      .addColumn('password', 'text')
      .addColumn('accessToken', 'text')
      .addColumn('refreshToken', 'text')
      .addColumn('idToken', 'text')
      .addColumn('accessTokenExpiresAt', 'timestamptz')
      .addColumn('refreshTokenExpiresAt', 'timestamptz')
      .addColumn('scope', 'text'),
    createAuthTable('verifications')
      .addColumn('identifier', 'text', setNotNull)
      .addColumn('value', 'text', setNotNull)
      .addColumn('expiresAt', 'timestamptz', setNotNull),

    db.schema
      .createTable('links')
      .addColumn('id', 'text', setPrimaryKey)
      .addColumn('kind', 'text', setNotNull)
      .addColumn('role', 'text', setNotNull)
      .addColumn('email', 'text')
      .addColumn('issued_by', 'text', setNotNull)
      .addColumn('created_at', 'bigint', setNotNull)
      .addColumn('expires_at', 'bigint', setNotNull),
  ];
  for (const step of steps) await step.execute();
}
