// A page's abilities are the bulk of its description, and the same for most visitors, so each list is stored once.
import { LRUCache } from 'lru-cache';
import type { PageAbility } from '../../protocol/wire/commands.ts';
import type { Database, QuerySource } from '../platform/database/engine.ts';
import { prepareQuery } from '../platform/database/prepared.ts';
import { computeDigest } from '../platform/digest.ts';

export interface AbilityList {
  /** The digest of `json`. */
  id: string;
  json: string;
  /** Parsed on first use, since many transactions never read the abilities. */
  parsedAbilities?: PageAbility[];
}

/** Keyed by the digest of the content, so an entry is never stale and can't leak between servers or visitors. */
const listCache = new LRUCache<string, AbilityList>({
  maxSize: 3_000_000,
  sizeCalculation: ({ json }) => json.length + 1_000,
});

const selectList = prepareQuery((db, id: string) =>
  db.selectFrom('ability_lists').select('data').where('id', '=', id),
);
const insertList = prepareQuery((db, id: string, data: string) =>
  db
    .insertInto('ability_lists')
    .values({ id, data })
    .onConflict((conflict) => conflict.doNothing())
    .returning('id'),
);

function cacheList(list: AbilityList): AbilityList {
  listCache.set(list.id, list);
  return list;
}

/** Returns the cached list that equals `abilities`, adding it to the cache if needed. It does not store it. */
export function createAbilityList(abilities: PageAbility[]): AbilityList {
  const json = JSON.stringify(abilities);
  const id = computeDigest(json);
  const list = listCache.get(id) ?? cacheList({ id, json });
  list.parsedAbilities ??= abilities;
  return list;
}

export function getAbilities(list: AbilityList): PageAbility[] {
  list.parsedAbilities ??= JSON.parse(list.json) as PageAbility[];
  return list.parsedAbilities;
}

export async function loadAbilityList(source: QuerySource, id: string): Promise<AbilityList | undefined> {
  const cachedList = listCache.get(id);
  if (cachedList) return cachedList;
  const [row] = await selectList(source, id);
  return row && cacheList({ id, json: row.data });
}

/** Returns false if the list was already stored. */
export async function storeAbilityList(source: QuerySource, { id, json }: AbilityList): Promise<boolean> {
  const insertedRows = await insertList(source, id, json);
  return insertedRows.length > 0;
}

export async function deleteUnusedAbilityLists(db: Database): Promise<void> {
  const deletedRows = await db
    .deleteFrom('ability_lists')
    .where(({ not, exists, selectFrom }) =>
      not(
        exists(selectFrom('conversations').select('id').whereRef('ability_list_id', '=', 'ability_lists.id')),
      ),
    )
    .returning('id')
    .execute();
  for (const { id } of deletedRows) listCache.delete(id);
}
