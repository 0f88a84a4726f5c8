// A fingerprint identifies the storage that holds a database, by properties that copying does not preserve. The
// database stores its own, so in a copy the stored one differs from the actual one.
import { statSync, utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql, type RawBuilder } from 'kysely';
import type { Database } from '../../platform/database/engine.ts';
import { getSqlitePath } from '../../platform/database/sqlite.ts';
import type { Store } from '../../platform/database/store.ts';

/** Longer than one tick of the kernel's clock for file times. */
const FILE_CLOCK_TICK_MS = 20;

/** The inode, and the creation time since inodes are reused. Both survive a rename within one file system. */
async function getFileFingerprint(path: string): Promise<string> {
  const { ino, birthtimeNs, ctimeNs } = statSync(path, { bigint: true });
  if (birthtimeNs === ctimeNs) {
    // Without statx, Node reports ctime as the creation time, and that changes with every write.
    await sleep(FILE_CLOCK_TICK_MS);
    utimesSync(path, new Date(), new Date());
    if (statSync(path, { bigint: true }).birthtimeNs !== birthtimeNs) return `${ino}`;
  }
  return `${ino}/${birthtimeNs}`;
}

/** Preserved by a physical copy of the cluster, and changed by restoring a dump. */
const LOGICAL_PARTS = [
  sql`(select oid from pg_database where datname = current_database())`,
  sql`(select tableoid || '/' || xmin::text from kysely_migration where name = '001-core')`,
];

/** A hosted PostgreSQL may deny access to these functions. */
const CLUSTER_PARTS = [
  sql`(select system_identifier from pg_control_system())`,
  // The timeline, which point-in-time recovery and the promotion of a replica increment.
  sql`left(pg_walfile_name(pg_current_wal_lsn()), 8)`,
];

/** SQLSTATEs: insufficient privilege, undefined function, feature not supported, not in prerequisite state. */
const UNAVAILABLE_CODES = ['42501', '42883', '0A000', '55000'];

async function isPartAvailable(db: Database, part: RawBuilder<unknown>): Promise<boolean> {
  try {
    await sql`select ${part}`.execute(db);
    return true;
  } catch (error) {
    if (UNAVAILABLE_CODES.includes((error as { code?: string }).code ?? '')) return false;
    throw error;
  }
}

/** Builds an SQL expression for the actual fingerprint. On PostgreSQL its value can change under a running server. */
export async function buildFingerprintExpression(
  { db, dialect }: Store,
  dataDir: string,
): Promise<RawBuilder<string>> {
  if (dialect === 'sqlite') return sql.lit(await getFileFingerprint(getSqlitePath(dataDir)));
  const parts = [...LOGICAL_PARTS];
  for (const part of CLUSTER_PARTS) if (await isPartAvailable(db, part)) parts.push(part);
  return sql<string>`concat_ws('/', ${sql.join(parts)})`;
}
