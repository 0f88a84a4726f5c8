import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTempDirectory, runPostgresClient } from '../support/backups.ts';

/** The schema that keeps what restore number `index` replaced, for the audit. */
export const getReplacedSchema = (index: number): string => `replaced_${index}`;

/** Dumps the database while it is in use. `restore` loads the dump under the running servers, and is safe to repeat. */
export async function takeBackup(databaseUrl: string, index: number) {
  const directory = createTempDirectory();
  const [dump, script] = [join(directory.path, 'dump.sql'), join(directory.path, 'script.sql')];
  await runPostgresClient('pg_dump', '--exclude-schema=replaced_*', '--file', dump, databaseUrl).catch(
    (error) => {
      directory.close();
      throw error;
    },
  );
  const schema = getReplacedSchema(index);
  // The locks wait for transactions in progress, as the DROP TABLE statements of `pg_restore --clean` would.
  writeFileSync(
    script,
    `select to_regnamespace('${schema}') is null as is_pending \\gset
     \\if :is_pending
       begin;
       lock table conversations, catalog;
       alter schema public rename to ${schema};
       create schema public;
       \\include ${dump}
       commit;
     \\endif
    `,
  );
  return {
    restore: () => runPostgresClient('psql', '--set=ON_ERROR_STOP=1', '--file', script, databaseUrl),
    close: directory.close,
  };
}
