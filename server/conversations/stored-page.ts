// Maps between `Page` and the columns `page` and `ability_list_id` of the `conversations` table.
import type { Page } from '../../protocol/wire/commands.ts';
import type { QuerySource } from '../platform/database/engine.ts';
import { createAbilityList, getAbilities, loadAbilityList, type AbilityList } from './ability-lists.ts';

/** A page as a conversation's row holds it. The wire protocol fixes its keys. */
export interface PageReference {
  /** The page without its abilities. Release 0.1.0 stored them here too, with no ability list. */
  json: string;
  abilityListId: string | null;
}

export interface LoadedPage {
  reference: PageReference;
  page: Page;
  abilityList?: AbilityList;
}

/** What must be written to replace a conversation's stored page. */
export interface PageChange {
  /** The new value of the `page` column, or undefined if it is unchanged. */
  json: string | undefined;
  /** The new ability list, or undefined if it is unchanged. Another conversation may have stored it already. */
  abilityList: AbilityList | undefined;
  /** The growth of the `page` column in bytes, or 0 if it shrinks. */
  addedBytes: number;
}

/** Splits a page from a browser into its stored parts. */
export function splitPage({ abilities, ...pageFields }: Page): LoadedPage {
  const abilityList = createAbilityList(abilities);
  return {
    reference: { json: JSON.stringify(pageFields), abilityListId: abilityList.id },
    page: { ...pageFields, abilities: getAbilities(abilityList) },
    abilityList,
  };
}

/** Loads a stored page. Its `abilities` are parsed on first access. */
export async function loadPage(source: QuerySource, reference: PageReference): Promise<LoadedPage> {
  const { json, abilityListId } = reference;
  const abilityList = abilityListId === null ? undefined : await loadAbilityList(source, abilityListId);
  const { abilities: inlineAbilities = [], ...pageFields } = JSON.parse(json) as Omit<Page, 'abilities'> &
    Partial<Page>;
  const page = {
    ...pageFields,
    get abilities() {
      return abilityList ? getAbilities(abilityList) : inlineAbilities;
    },
  };
  return { reference, page, abilityList };
}

export function diffPage(stored: PageReference | undefined, current: LoadedPage | undefined): PageChange {
  const json = current?.reference.json;
  const abilityList = current?.abilityList;
  return {
    json: json === stored?.json ? undefined : json,
    abilityList: abilityList?.id === stored?.abilityListId ? undefined : abilityList,
    addedBytes: Math.max(0, Buffer.byteLength(json ?? '') - Buffer.byteLength(stored?.json ?? '')),
  };
}
