import { isDeepStrictEqual } from 'node:util';
import type { Connection } from '../../protocol/admin/connections.ts';
import type { McpServer } from '../../protocol/admin/mcp-servers.ts';
import type { ImportedApi } from '../../protocol/admin/openapi.ts';
import { Settings } from '../../protocol/admin/settings.ts';
import type { Webhook } from '../../protocol/admin/webhooks.ts';
import type { Tool } from '../../protocol/tools/tool.ts';
import { ApiError } from '../platform/errors.ts';
import type { Database } from '../platform/database/engine.ts';

/** The record type of each collection. Records are stored as JSON. A new collection also needs a line in `copySnapshot`. */
export interface Collections {
  tools: Tool;
  connections: Connection;
  mcpServers: McpServer;
  apis: ImportedApi;
  webhooks: Webhook;
  /** Sealed by the vault, and named `<collection>/<name>`. The audit log records only that one changed. */
  secrets: string;
}

export type Collection = keyof Collections;
type MutableCollections = { [Name in Collection]: Map<string, Collections[Name]> };

/** Identifies one state of the catalog. */
export interface CatalogHead {
  version: number;
  /** Random for each change, since a database that was rolled back reuses version numbers. */
  changeId: string;
  /** When a restore of the database was last detected, or 0. */
  restoredAt: number;
}

export const HEAD_COLUMNS = [
  'catalog.version',
  'change_id as changeId',
  'restored_at as restoredAt',
] as const;

/** Negative if `a` is earlier than `b`. A restored catalog is later than every version before the restore. */
export const compareHeads = (a: CatalogHead, b: CatalogHead): number =>
  a.restoredAt - b.restoredAt || a.version - b.version;

export const isSameHead = (a: CatalogHead, b: CatalogHead): boolean =>
  compareHeads(a, b) === 0 && a.changeId === b.changeId;

/** The table `catalog` is empty only while a dump is being loaded. */
export function requireHead([head]: CatalogHead[]): CatalogHead {
  if (head) return head;
  throw new ApiError(503, 'unavailable', 'The database is still being restored.');
}

/** The catalog at one version. It is immutable, and a record keeps its object identity until it is replaced. */
export type Snapshot = { [Name in Collection]: ReadonlyMap<string, Collections[Name]> } & CatalogHead & {
    settings: Settings;
    /** The version at which each record last changed, by `getRecordKey`. */
    versions: ReadonlyMap<string, number>;
  };

type MutableSnapshot = Snapshot & MutableCollections & { versions: Map<string, number> };

export const getRecordKey = (collection: string, name: string): string => `${collection}/${name}`;

/** The collection and name of the one record that holds the settings. */
export const SETTINGS = { collection: 'settings', name: 'settings' } as const;

/** Returns 0 for a record that was never stored. */
export function getRecordVersion(
  snapshot: Snapshot,
  collection: Collection | 'settings',
  name: string,
): number {
  return snapshot.versions.get(getRecordKey(collection, name)) ?? 0;
}

/** Returns a shallow copy of `source`, or an empty catalog without it. */
export const copySnapshot = (source?: Snapshot): MutableSnapshot => ({
  version: source?.version ?? -1,
  changeId: source?.changeId ?? '',
  restoredAt: source?.restoredAt ?? 0,
  settings: source?.settings ?? Settings.parse({}),
  versions: new Map(source?.versions),
  tools: new Map(source?.tools),
  connections: new Map(source?.connections),
  mcpServers: new Map(source?.mcpServers),
  apis: new Map(source?.apis),
  webhooks: new Map(source?.webhooks),
  secrets: new Map(source?.secrets),
});

/** Sets a record of `target`, or deletes it if `value` is null. */
export function setRecord(target: MutableSnapshot, collection: string, name: string, value: unknown): void {
  // Parsing fills in the defaults of settings that were added after the record was stored.
  if (collection === SETTINGS.collection) target.settings = Settings.parse(value);
  else if (value === null) target[collection as Collection].delete(name);
  else (target[collection as Collection] as Map<string, unknown>).set(name, value);
}

/**
 * Reads the whole catalog in one statement, so that its head and its records are consistent. A deleted record is stored as
 * `null`. A record that equals the one in `cached` keeps its object identity.
 */
export async function loadSnapshot(db: Database, cached?: Snapshot): Promise<Snapshot> {
  const rows = await db
    .selectFrom('catalog')
    .leftJoin('records', (join) => join.onTrue())
    .select([...HEAD_COLUMNS, 'collection', 'name', 'value', 'records.version as recordVersion'])
    .execute();
  const { version, changeId, restoredAt } = requireHead(rows);
  const snapshot = { ...copySnapshot(), version, changeId, restoredAt };
  for (const { collection, name, value, recordVersion } of rows) {
    if (collection === null || name === null || value === null) continue;
    const cachedRecord =
      collection === SETTINGS.collection ? undefined : cached?.[collection as Collection].get(name);
    setRecord(
      snapshot,
      collection,
      name,
      cachedRecord && JSON.stringify(cachedRecord) === value ? cachedRecord : JSON.parse(value),
    );
    snapshot.versions.set(getRecordKey(collection, name), recordVersion ?? 0);
  }
  if (cached && isDeepStrictEqual(cached.settings, snapshot.settings)) snapshot.settings = cached.settings;
  return snapshot;
}
