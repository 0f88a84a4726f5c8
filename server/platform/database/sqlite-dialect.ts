import type { DatabaseSync, SQLInputValue, StatementSync } from 'node:sqlite';
import { CompiledQuery, SqliteAdapter, SqliteDialect, SqliteDriver } from 'kysely';
import type { DatabaseConnection, SqliteDatabase, SqliteStatement } from 'kysely';
import { LRUCache } from 'lru-cache';

class ImmediateTransactionDriver extends SqliteDriver {
  /** Acquires the write lock at once. A deferred transaction would fail, not wait, if a CLI command wrote first. */
  override async beginTransaction(connection: DatabaseConnection) {
    await connection.executeQuery(CompiledQuery.raw('begin immediate'));
  }
}

class TransactionalDdlAdapter extends SqliteAdapter {
  override get supportsTransactionalDdl() {
    return true;
  }
}

const adaptStatement = (statement: StatementSync): SqliteStatement => ({
  reader: statement.columns().length > 0,
  all: (parameters) => statement.all(...(parameters as SQLInputValue[])),
  run: (parameters) => statement.run(...(parameters as SQLInputValue[])),
  iterate: (parameters) => statement.iterate(...(parameters as SQLInputValue[])),
});

/** Kysely's SQLite dialect on node:sqlite. It caches statements, since preparing one costs more than executing it. */
export class NodeSqliteDialect extends SqliteDialect {
  readonly #database: SqliteDatabase;

  constructor(connection: DatabaseSync) {
    const statements = new LRUCache<string, SqliteStatement>({
      max: 500,
      memoMethod: (query) => adaptStatement(connection.prepare(query)),
    });
    const database = {
      prepare: (query: string) => statements.memo(query),
      close: () => connection.close(),
      get inTransaction() {
        return connection.isTransaction;
      },
    };
    super({ database });
    this.#database = database;
  }

  override createDriver(): SqliteDriver {
    return new ImmediateTransactionDriver({ database: this.#database });
  }

  override createAdapter(): SqliteAdapter {
    return new TransactionalDdlAdapter();
  }
}
