// Decides which kind of record a noun stands for. The `role` of a device and of a rack are different kinds.
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import { describeResource, toNoun } from './resource.ts';

/** The nouns of the tools of one system. */
export interface KindIndex {
  /** Returns the kind of record that the field or subcollection `noun` of an `ownerNoun` holds. */
  resolveKind(noun: string, ownerNoun: string): string;
  /** Whether several collections have this name or end in it, so that only a namespace tells them apart. */
  isAmbiguous(kind: string): boolean;
}

const toNounSet = (words: string) => new Set(words.split(' ').map(toNoun));

/** These name no kind by themselves: an order's item is not a catalog's item. */
const RELATIVE_NOUNS = toNounSet(
  'item entry line row element option value version type kind status state group role parent child source target object',
);
const USER_NOUNS = toNounSet('assignee reviewer');

export const isRelativeKind = (kind: string): boolean => RELATIVE_NOUNS.has(kind.split(' ').at(-1)!);

function buildKindIndex(tools: ResolvedTool[]): KindIndex {
  const nouns = new Set<string>();
  const collectionsBySuffix = new Map<string, Set<string>>();
  for (const { noun, namespace } of tools.map(describeResource)) {
    nouns.add(noun);
    const terms = noun.split(' ');
    for (const index of terms.keys())
      collectionsBySuffix
        .getOrInsertComputed(terms.slice(index).join(' '), () => new Set())
        .add(`${namespace}/${noun}`);
  }
  return {
    resolveKind(noun, ownerNoun) {
      const qualifiedNoun = `${ownerNoun} ${noun}`;
      if (!ownerNoun || noun === ownerNoun) return noun;
      if (nouns.has(qualifiedNoun) || RELATIVE_NOUNS.has(noun)) return qualifiedNoun;
      return USER_NOUNS.has(noun) ? 'user' : noun;
    },
    isAmbiguous: (kind) => (collectionsBySuffix.get(kind)?.size ?? 0) > 1,
  };
}

const indexCache = new WeakMap<ResolvedTool[], Map<string | undefined, KindIndex>>();

/** Indexes those of `catalogTools` that call `system`. The array must be immutable. */
export function getKindIndex(catalogTools: ResolvedTool[], system: string | undefined): KindIndex {
  return indexCache
    .getOrInsertComputed(catalogTools, () => new Map())
    .getOrInsertComputed(system, () => buildKindIndex(catalogTools.filter((tool) => tool.system === system)));
}
