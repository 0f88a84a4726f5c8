// The `sightings` table. Any browser can add rows, so quotas keep one requester from filling it or evicting others' rows.
import { isDeepStrictEqual } from 'node:util';
import type { Database } from '../../platform/database/engine.ts';
import type { Tables } from '../../platform/database/tables.ts';

export type DiscoveryRow = Tables['sightings'];
type RowSummary = Pick<DiscoveryRow, 'name' | 'at' | 'reporter'>;

/** `total` limits all names of a kind. `perReporter` limits the names that one requester reported first. */
const DISCOVERY_LIMITS = {
  ability: { total: 500, perReporter: 256 },
  origin: { total: 50, perReporter: 10 },
};
const STALE_MS = 7 * 86_400_000;
/** The fields of an ability's detail that may contain the reporting visitor's personal data. */
const BLANK_PAGE_TEXT = { url: '', title: '', description: '' };

/**
 * Picks a row not reported for STALE_MS, or else the newest row of the reporter with the most rows. If every reporter
 * has one row, picks the least recently reported. `existingRows` is ordered by first report.
 */
function findEvictionIndex(existingRows: RowSummary[]): number {
  const staleIndex = existingRows.findIndex(({ at }) => at < Date.now() - STALE_MS);
  if (staleIndex >= 0) return staleIndex;
  // A name stored by release 0.1.0 has no reporter, and forms a group of its own.
  const groups = [...Map.groupBy(existingRows, ({ reporter, name }) => reporter ?? name).values()];
  const largestGroup = groups.reduce((largest, group) => (group.length > largest.length ? group : largest));
  if (largestGroup.length > 1) return existingRows.indexOf(largestGroup.at(-1) as RowSummary);
  return existingRows.indexOf(existingRows.reduce((oldest, row) => (row.at < oldest.at ? row : oldest)));
}

/** Stores one requester's `rows`, within DISCOVERY_LIMITS. Returns the names that were stored. */
export async function saveDiscoveries(
  db: Database,
  kind: DiscoveryRow['kind'],
  rows: DiscoveryRow[],
): Promise<Set<string>> {
  const limits = DISCOVERY_LIMITS[kind];
  const existingRows: RowSummary[] = await db
    .selectFrom('sightings')
    .select(['name', 'at', 'reporter'])
    .where('kind', '=', kind)
    .orderBy('first_at')
    .execute();
  const knownNames = new Set(existingRows.map(({ name }) => name));
  const reportedCount = existingRows.filter(({ reporter }) => reporter === rows[0]?.reporter).length;
  const newRows = rows.filter(({ name }) => !knownNames.has(name));
  existingRows.push(...newRows.slice(0, Math.max(0, limits.perReporter - reportedCount)));

  const evictedRows: RowSummary[] = [];
  while (existingRows.length > limits.total)
    evictedRows.push(...existingRows.splice(findEvictionIndex(existingRows), 1));
  const deletedNames = evictedRows.flatMap(({ name }) => (knownNames.has(name) ? name : []));
  if (deletedNames.length)
    await db.deleteFrom('sightings').where('kind', '=', kind).where('name', 'in', deletedNames).execute();

  const retainedNames = new Set(existingRows.map(({ name }) => name));
  // In order of name, so that concurrent transactions lock in the same order.
  const savedRows = rows
    .filter(({ name }) => retainedNames.has(name))
    .sort((a, b) => a.name.localeCompare(b.name));
  if (savedRows.length)
    await db
      .insertInto('sightings')
      .values(savedRows)
      .onConflict((conflict) =>
        conflict.columns(['kind', 'name']).doUpdateSet(({ ref }) => ({
          at: ref('excluded.at'),
          detail: ref('excluded.detail'),
          visitor_id: ref('excluded.visitor_id'),
          user_id: ref('excluded.user_id'),
        })),
      )
      .execute();
  return new Set(savedRows.map(({ name }) => name));
}

async function redactAbilityRows(db: Database, isAffected: (row: DiscoveryRow) => boolean): Promise<void> {
  const rows = await db.selectFrom('sightings').selectAll().where('kind', '=', 'ability').execute();
  for (const row of rows.filter(isAffected)) {
    const detail = JSON.parse(row.detail) as object;
    const redactedDetail = { ...detail, ...BLANK_PAGE_TEXT };
    if (isDeepStrictEqual(detail, redactedDetail)) continue;
    await db
      .updateTable('sightings')
      .set({ detail: JSON.stringify(redactedDetail), visitor_id: null, user_id: null })
      .where('kind', '=', 'ability')
      .where('name', '=', row.name)
      .execute();
  }
}

/** Erases the page text that these visitors reported. The abilities stay listed, and the next report restores the text. */
export const redactVisitorDiscoveries = (db: Database, visitorIds: string[], user?: string): Promise<void> =>
  // A row from release 0.1.0 names no visitor, so it may be theirs.
  redactAbilityRows(
    db,
    (row) => !row.visitor_id || visitorIds.includes(row.visitor_id) || row.user_id === user,
  );

/** Erases the page text of abilities that were last reported before `cutoff`, in epoch ms. */
export const redactDiscoveriesBefore = (db: Database, cutoff: number): Promise<void> =>
  redactAbilityRows(db, ({ at }) => at < cutoff);
