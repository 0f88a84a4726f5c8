import { USER_TERM, USER_TERMS } from './english.ts';
import { sortByScore } from './sort-profiles.ts';
import type { Reference, ToolProfile } from './tool-profile.ts';

/** The relations between the tools of each source. Results include tools that policy hides, so callers filter them. */
export interface ToolGraph {
  add(profile: ToolProfile): void;
  remove(profile: ToolProfile): void;
  /** Lists the tools of the same resource, `profile` included. */
  listSiblings(profile: ToolProfile): ToolProfile[];
  /** Lists the tools that can supply a value for one of `profile.references`, best first. */
  listLookups(profile: ToolProfile, reference: Reference): ToolProfile[];
}

/** Nouns are grouped by this many initial letters, so that "org" finds "organization". */
const NOUN_KEY_LENGTH = 3;
/** These bound the work for one reference or resource, whatever the catalog's shape. */
const MAX_CANDIDATES = 100;
const MAX_SIBLINGS = 24;
const MAX_LOOKUPS = 8;

/** How well a lookup fits a reference, by their relation. The first outranks any other, bonuses included. */
const FIT = { parentPath: 4, qualifiedNoun: 1.2, sameNoun: 1, self: 0.9, headNoun: 0.7, abbreviation: 0.5 };

function createProfileGroups() {
  const groups = new Map<string, Set<ToolProfile>>();
  return {
    listMembers: (source: string, key: string, limit: number): ToolProfile[] =>
      groups.get(`${source}\n${key}`)?.values().take(limit).toArray() ?? [],

    setMembership(profile: ToolProfile, key: string, isMember: boolean): void {
      const groupKey = `${profile.source}\n${key}`;
      const members = groups.getOrInsertComputed(groupKey, () => new Set());
      if (isMember) members.add(profile);
      else members.delete(profile);
      if (!members.size) groups.delete(groupKey);
    },
  };
}

const toNounKey = (noun: string): string => noun.slice(0, NOUN_KEY_LENGTH);

function compareNouns(noun: string, lookupNoun: string, ownNoun: string): number {
  // The `type` of an order is an "order type".
  if (lookupNoun === `${ownNoun} ${noun}`) return FIT.qualifiedNoun;
  if (lookupNoun === noun) return FIT.sameNoun;
  // A "parent order" is an "order".
  if (noun.endsWith(` ${lookupNoun}`)) return FIT.headNoun;
  return noun.length >= NOUN_KEY_LENGTH && lookupNoun.startsWith(noun) ? FIT.abbreviation : 0;
}

/** Returns 0 if `candidate` can't supply `reference`, which identifies one of `nouns`. */
function scoreLookup(
  profile: ToolProfile,
  reference: Reference,
  nouns: string[],
  candidate: ToolProfile,
): number {
  if (!candidate.lookup || candidate === profile) return 0;
  if (candidate.lookup === 'self') return nouns.includes(USER_TERM) ? FIT.self : 0;
  const fit =
    candidate.resource === reference.resource
      ? FIT.parentPath
      : Math.max(0, ...nouns.map((noun) => compareNouns(noun, candidate.noun, profile.noun)));
  if (!fit) return 0;
  const parents = candidate.references.flatMap(({ resource }) => resource ?? []);
  // A lookup is no help if it takes the id that is looked up, or one that `profile` does not need.
  const isUsable = parents.every(
    (parent) =>
      parent !== reference.resource && profile.references.some(({ resource }) => resource === parent),
  );
  if (!isUsable && fit !== FIT.parentPath) return 0;
  const bonus =
    0.3 * Number(candidate.lookup === 'search') +
    0.5 * Math.sign(parents.length) +
    0.1 * candidate.importance -
    // Without a filter or a page argument, it may return one record.
    0.4 * Number(!candidate.fieldCount);
  const depth = candidate.resource.split('/').length - 2 * new Set(parents).size;
  return (fit * (1 + bonus)) / (1 + 0.1 * Math.max(0, depth));
}

export function createToolGraph(): ToolGraph {
  const profilesByResource = createProfileGroups();
  const lookupsByNoun = createProfileGroups();
  let lookupCache: WeakMap<Reference, ToolProfile[]> | undefined;

  function setMembership(profile: ToolProfile, isMember: boolean): void {
    const { resource, noun, lookup } = profile;
    profilesByResource.setMembership(profile, resource, isMember);
    if (lookup)
      lookupsByNoun.setMembership(profile, toNounKey(lookup === 'self' ? USER_TERM : noun), isMember);
    lookupCache = undefined;
  }

  function findLookups(profile: ToolProfile, reference: Reference): ToolProfile[] {
    const { source } = profile;
    const isUser = reference.nouns.some((noun) => USER_TERMS.has(noun));
    const nouns = isUser ? [...reference.nouns, USER_TERM] : reference.nouns;
    const headNouns = nouns.map((noun) => noun.slice(noun.lastIndexOf(' ') + 1));
    const nounKeys = new Set([...nouns, ...headNouns, profile.noun].map(toNounKey));
    const candidates = new Set([
      ...(reference.resource ? profilesByResource.listMembers(source, reference.resource, MAX_SIBLINGS) : []),
      ...[...nounKeys].flatMap((key) => lookupsByNoun.listMembers(source, key, MAX_CANDIDATES)),
    ]);
    return sortByScore(
      candidates,
      (candidate) => scoreLookup(profile, reference, nouns, candidate),
      MAX_LOOKUPS,
    );
  }

  return {
    add: (profile) => setMembership(profile, true),
    remove: (profile) => setMembership(profile, false),
    listSiblings: ({ source, resource }) => profilesByResource.listMembers(source, resource, MAX_SIBLINGS),

    listLookups(profile, reference) {
      lookupCache ??= new WeakMap();
      return lookupCache.getOrInsertComputed(reference, () => findLookups(profile, reference));
    },
  };
}
