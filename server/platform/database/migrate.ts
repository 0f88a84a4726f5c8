import { sql, type Kysely } from 'kysely';
import { Migrator, type Migration } from 'kysely/migration';
import { createConflictError } from '../errors.ts';
import * as core from './migrations/001-core.ts';
import * as team from './migrations/002-team.ts';
import * as audit from './migrations/003-audit.ts';
import * as browserTests from './migrations/004-browser-tests.ts';
import * as alerts from './migrations/005-alerts.ts';
import * as limits from './migrations/006-limits.ts';
import * as restore from './migrations/007-restore.ts';
import * as modePermission from './migrations/008-mode-permission.ts';
import * as callResults from './migrations/009-call-results.ts';
import * as embeddings from './migrations/010-embeddings.ts';
import * as quotas from './migrations/011-quotas.ts';
import * as connectionTokens from './migrations/012-connection-tokens.ts';
import * as oauthFlows from './migrations/013-oauth-flows.ts';
import * as mcpChecks from './migrations/014-mcp-checks.ts';
import type { Tables } from './tables.ts';

/** A released migration is never edited: add the next one. */
const MIGRATIONS: Record<string, Migration> = {
  '001-core': core,
  '002-team': team,
  '003-audit': audit,
  '004-browser-tests': browserTests,
  '005-alerts': alerts,
  '006-limits': limits,
  '007-restore': restore,
  '008-mode-permission': modePermission,
  '009-call-results': callResults,
  '010-embeddings': embeddings,
  '011-quotas': quotas,
  '012-connection-tokens': connectionTokens,
  '013-oauth-flows': oauthFlows,
  '014-mcp-checks': mcpChecks,
};

/** Applies pending migrations. Throws, without changes, if a newer release has migrated `db`. */
export async function migrateDatabase(db: Kysely<Tables>): Promise<void> {
  const migrator = new Migrator({ db, provider: { getMigrations: async () => MIGRATIONS } });
  const { error } = await migrator.migrateToLatest();
  if (!error) return;
  const appliedMigrations = await sql<{ name: string }>`select name from kysely_migration`
    .execute(db)
    .catch(() => undefined);
  const unknownMigration = appliedMigrations?.rows.find(({ name }) => !(name in MIGRATIONS));
  throw unknownMigration
    ? createConflictError(
        `This database was made by a newer Syncanix (it has the migration "${unknownMigration.name}"), and was left as it is. Upgrade Syncanix, or restore a backup.`,
      )
    : error;
}
