// Estimates from a source's structure which tools are used most, for requests that name none of its terms.
// The main resources of an API have the most arguments, and the most other tools that take their ids.
import { sortByScore } from './sort-profiles.ts';
import type { ToolProfile } from './tool-profile.ts';

const OPTIONAL_REFERENCE_WEIGHT = 0.15;
/** A path parameter also counts for other resources of the same noun, such as `/me/orders` for `/orders/{id}`. */
const SAME_NOUN_WEIGHT = 0.3;
/** The resource at rank 20 is half as important as the first. */
const HALF_IMPORTANCE_RANK = 20;
/** The share of its parent's importance that a nested resource has at least. */
const NESTED_RESOURCE_SHARE = 0.55;
const MIN_LOOKUP_IMPORTANCE = { list: 0, search: 0.4, self: 1 };
/** For a bulk operation, and for a PUT whose path also has a PATCH. */
const REDUNDANT_WRITE_PREFERENCE = 0.25;
/** For a read of one record, which the resource's list usually returns too. */
const SINGLE_READ_PREFERENCE = 0.6;

function addCount(counts: Map<string, number>, key: string, count: number): void {
  counts.set(key, (counts.get(key) ?? 0) + count);
}

/** Returns the importance of each resource, from 0 to 1. Yields after each tool. */
function* rankResources(profiles: ToolProfile[]): Generator<void, Map<string, number>> {
  const referencesByResource = new Map<string, number>();
  const referencesByNoun = new Map<string, number>();
  const fieldCounts = new Map<string, number>();
  for (const profile of profiles) {
    addCount(fieldCounts, profile.resource, profile.fieldCount);
    for (const { resource, nouns, isRequired } of profile.references) {
      if (resource !== undefined) addCount(referencesByResource, resource, 1);
      const argumentWeight = isRequired ? 1 : OPTIONAL_REFERENCE_WEIGHT;
      for (const noun of new Set(nouns))
        addCount(referencesByNoun, noun, resource === undefined ? argumentWeight : SAME_NOUN_WEIGHT);
    }
    yield;
  }
  const scores = new Map<string, number>();
  for (const { resource, noun } of profiles) {
    const referenceCount = (referencesByResource.get(resource) ?? 0) + (referencesByNoun.get(noun) ?? 0);
    scores.set(resource, Math.log(2 + referenceCount) * Math.log(2 + fieldCounts.get(resource)!));
    yield;
  }
  const rankByScore = new Map<number, number>();
  for (const [rank, score] of Float64Array.from(scores.values()).sort().reverse().entries())
    rankByScore.getOrInsert(score, rank);
  return new Map(
    scores
      .entries()
      .map(([resource, score]) => [resource, 1 / (1 + rankByScore.get(score)! / HALF_IMPORTANCE_RANK)]),
  );
}

function getPreference({ tool, operation, lookup, isBulk }: ToolProfile, patchPaths: Set<unknown>): number {
  if (isBulk || (tool.method === 'PUT' && patchPaths.has(tool.path))) return REDUNDANT_WRITE_PREFERENCE;
  return operation === 'read' && !lookup ? SINGLE_READ_PREFERENCE : 1;
}

/**
 * Sets the `importance` and `preference` of the `profiles` of one source, and returns them most useful first. Yields
 * after each tool, so that the caller can spread the work.
 */
export function* assignImportance(profiles: ToolProfile[]): Generator<void, ToolProfile[]> {
  const importanceByResource = yield* rankResources(profiles);
  const patchPaths = new Set(
    profiles.filter(({ tool }) => tool.enabled && tool.method === 'PATCH').map(({ tool }) => tool.path),
  );
  for (const profile of profiles) {
    const { resource, references, lookup } = profile;
    const parent = references.findLast((reference) => (reference.resource ?? resource) !== resource);
    profile.importance = Math.max(
      importanceByResource.get(resource)!,
      parent ? NESTED_RESOURCE_SHARE * (importanceByResource.get(parent.resource!) ?? 0) : 0,
      MIN_LOOKUP_IMPORTANCE[lookup ?? 'list'],
    );
    profile.preference = getPreference(profile, patchPaths);
    yield;
  }
  return sortByScore(profiles, ({ importance, preference }) => importance * preference);
}
