import { LRUCache } from 'lru-cache';
import type { ToolView } from '../../../protocol/admin/tools.ts';
import type { Page } from '../../../protocol/wire/commands.ts';
import type { Background } from '../../platform/background/background.ts';
import type { Store } from '../../platform/database/store.ts';
import { START_WORK_POINTS, type Pacer } from '../../platform/limits/pacer.ts';
import type { Requester } from '../../platform/limits/requesters.ts';
import { saveDiscoveries, type DiscoveryRow } from './discovery-store.ts';

export type DiscoveredAbility = NonNullable<ToolView['seen']>;

export interface DiscoveredOrigin {
  accepted: boolean;
  /** When it was last reported, in ISO 8601. */
  at: string;
}

/** The visitor who reported a page. Stored so that erasing the visitor also erases the page's text. */
interface ReportingVisitor {
  visitorId: string;
  identity?: { user: string };
}

/** Records, for the console, which abilities pages register and which origins the widget connects from. */
export interface DiscoveryLog {
  /** Writes in the background, and charges the write to `requester`. */
  recordPage(page: Page, caller: ReportingVisitor, requester: Requester): void;
  /** Writes in the background, and charges the write to `requester`. */
  recordOrigin(origin: string, accepted: boolean, requester: Requester): void;
  /** By name, most recently reported first. */
  listAbilities(): Promise<Map<string, DiscoveredAbility>>;
  /** By origin, most recently reported first. */
  listOrigins(): Promise<Map<string, DiscoveredOrigin>>;
  /** The ability is listed again when a page next reports it. */
  deleteAbility(name: string): Promise<void>;
}

export interface DiscoveryLogDependencies {
  store: Store;
  background: Background;
  pacer: Pacer;
}

type DiscoveryKind = DiscoveryRow['kind'];
type SharedColumns = Pick<DiscoveryRow, 'kind' | 'visitor_id' | 'user_id'> & { reporter: Requester };

interface Discovery {
  name: string;
  /** Within DEDUPE_WINDOW_MS, a name is written again only if this has changed. */
  dedupeKey: string;
  /** Stored as JSON and returned by the admin API, so its keys can't be renamed. */
  detail: object;
}

const DEDUPE_WINDOW_MS = 30_000;
const ROWS_PER_POINT = 4;

const getCacheKey = (kind: DiscoveryKind, name: string): string => `${kind}/${name}`;

export function createDiscoveryLog({ store, background, pacer }: DiscoveryLogDependencies): DiscoveryLog {
  const recentDedupeKeys = new LRUCache<string, string>({ max: 2_000, ttl: DEDUPE_WINDOW_MS });

  function saveRows(kind: DiscoveryKind, rows: DiscoveryRow[]): Promise<void> {
    return store.transact(async ({ db, publish }) => {
      const savedNames = await saveDiscoveries(db, kind, rows);
      if (savedNames.size) publish('sightings');
      // A name that exceeded this requester's quota may still fit within another's.
      for (const { name } of rows)
        if (!savedNames.has(name)) recentDedupeKeys.delete(getCacheKey(kind, name));
    });
  }

  function recordDiscoveries(columns: SharedColumns, discoveries: Discovery[]): void {
    const { kind, reporter } = columns;
    const now = Date.now();
    const rowByName = new Map<string, DiscoveryRow>();
    for (const { name, dedupeKey, detail } of discoveries) {
      const cacheKey = getCacheKey(kind, name);
      if (recentDedupeKeys.get(cacheKey) === dedupeKey) continue;
      recentDedupeKeys.set(cacheKey, dedupeKey);
      rowByName.set(name, { ...columns, name, at: now, first_at: now, detail: JSON.stringify(detail) });
    }
    if (!rowByName.size) return;
    pacer.charge(reporter, START_WORK_POINTS + rowByName.size / ROWS_PER_POINT);
    // `background.run` logs a failure, and never rejects.
    void background.run('sightings', () => saveRows(kind, [...rowByName.values()]));
  }

  async function listDiscoveries<Detail>(kind: DiscoveryKind): Promise<Map<string, Detail & { at: string }>> {
    const rows = await store.db
      .selectFrom('sightings')
      .selectAll()
      .where('kind', '=', kind)
      .orderBy('at', 'desc')
      .execute();
    return new Map(
      rows.map(({ name, at, detail }) => [
        name,
        { ...(JSON.parse(detail) as Detail), at: new Date(at).toISOString() },
      ]),
    );
  }

  return {
    recordPage: ({ url, abilities }, { visitorId, identity }, requester) =>
      recordDiscoveries(
        { kind: 'ability', reporter: requester, visitor_id: visitorId, user_id: identity?.user ?? null },
        abilities.map(({ name, title = '', description, permission = null, confirm = false }) => ({
          name,
          dedupeKey: `${permission} ${confirm}`,
          detail: { url, title, description, permission, confirm },
        })),
      ),

    recordOrigin: (origin, accepted, requester) =>
      recordDiscoveries({ kind: 'origin', reporter: requester }, [
        { name: origin, dedupeKey: String(accepted), detail: { accepted } },
      ]),

    listAbilities: () => listDiscoveries<Omit<DiscoveredAbility, 'at'>>('ability'),
    listOrigins: () => listDiscoveries<Omit<DiscoveredOrigin, 'at'>>('origin'),

    async deleteAbility(name) {
      recentDedupeKeys.delete(getCacheKey('ability', name));
      await store.db.deleteFrom('sightings').where('kind', '=', 'ability').where('name', '=', name).execute();
      store.publish('sightings');
    },
  };
}
