// Lists tool names compactly, in the brace notation of a shell: `order_{get,list}` is `order_get` and `order_list`.
import type { ResolvedTool } from '../../tools/resolved-tool.ts';

/** Names that share `prefix`, which is empty or ends in an underscore. */
interface Group {
  prefix: string;
  names: string[];
}

/** A name never takes fewer characters in a useful outline, so a longer catalog is not factored at all. */
const MIN_NAME_LENGTH = 2;
const MAX_SUFFIX_SEGMENTS = 3;
/** A suffix counts as an operation if this share of all names ends in it. */
const MIN_SUFFIX_SHARE = 0.03;
const MAX_TAGS_SHARE = 0.25;

/** Groups `names` by their segment at `start`. A segment includes its trailing underscore. */
function groupBySegment(names: string[], start: number): Map<string, string[]> {
  return Map.groupBy(names, (name) => name.slice(start, name.indexOf('_', start) + 1 || undefined));
}

function joinAlternatives(alternatives: string[]): string {
  return alternatives.length === 1 ? alternatives[0]! : `{${alternatives.join(',')}}`;
}

/** Factors out common prefixes. All `names` are equal before `start`, and that part is left out. */
function factorPrefixes(names: string[], start = 0): string[] {
  return [...groupBySegment(names, start)].map(([segment, members]) =>
    members.length === 1
      ? members[0]!.slice(start)
      : segment + joinAlternatives(factorPrefixes(members, start + segment.length)),
  );
}

/** Lists the endings of `name` that follow an underscore, longest first. */
function listSuffixes(name: string): string[] {
  const segments = name.split('_');
  const maxCount = Math.min(MAX_SUFFIX_SEGMENTS, segments.length - 1);
  return Array.from({ length: maxCount }, (_, index) => `_${segments.slice(index - maxCount).join('_')}`);
}

/** Writes resources that have the same operations as one product, and the other names by common prefix. */
function factorNames(names: string[]): string {
  const suffixCounts = new Map<string, number>();
  for (const suffix of names.flatMap(listSuffixes))
    suffixCounts.set(suffix, (suffixCounts.get(suffix) ?? 0) + 1);
  const isOperation = (suffix: string): boolean =>
    suffixCounts.get(suffix)! >= MIN_SUFFIX_SHARE * names.length;

  const suffixesByResource = new Map<string, string[]>();
  for (const name of names) {
    const suffix = listSuffixes(name).find(isOperation) ?? '';
    suffixesByResource.getOrInsert(name.slice(0, name.length - suffix.length), []).push(suffix);
  }
  const products: string[] = [];
  const otherNames: string[] = [];
  for (const members of Map.groupBy(suffixesByResource, ([, suffixes]) => suffixes.join()).values()) {
    const resources = members.map(([resource]) => resource);
    const suffixes = members[0]![1];
    if (resources.length > 1 && suffixes.length > 1 && !suffixes.includes('')) {
      const operations = factorPrefixes(suffixes);
      products.push(joinAlternatives(factorPrefixes(resources)) + joinAlternatives(operations));
    } else otherNames.push(...resources.flatMap((resource) => suffixes.map((suffix) => resource + suffix)));
  }
  return [...products, ...factorPrefixes(otherNames)].join(' ');
}

function describeGroup({ prefix, names }: Group): string {
  return names.length === 1 ? names[0]! : `${prefix}*(${names.length})`;
}

const measureGroups = (groups: Group[]): number =>
  groups.reduce((sum, group) => sum + describeGroup(group).length + 1, 0);

function splitGroup({ prefix, names }: Group): Group[] {
  return [...groupBySegment(names, prefix.length)].map(([segment, members]) => ({
    prefix: prefix + segment,
    names: members,
  }));
}

/** Returns undefined if the names don't fit in `maxLength`. */
function listAllNames(names: string[], maxLength: number): string | undefined {
  if (names.length * MIN_NAME_LENGTH > maxLength) return undefined;
  const list = factorNames(names);
  return list.length <= maxLength ? list : undefined;
}

/** Divides `maxLength` among the subgroups, smallest first. Each lists its names if they fit, or is summarized too. */
function summarizeGroup(group: Group, maxLength: number): string {
  if (group.names.length === 1)
    return group.names[0]!.length <= maxLength ? describeGroup(group) : `${group.prefix}*(1)`;
  const subgroups = splitGroup(group).sort((a, b) => a.names.length - b.names.length);
  let spareLength = maxLength - measureGroups(subgroups);
  if (spareLength < 0) return describeGroup(group);
  const summaries = subgroups.map((subgroup, index) => {
    const minLength = describeGroup(subgroup).length;
    const allowance = minLength + spareLength / (subgroups.length - index);
    const summary = listAllNames(subgroup.names, allowance) ?? summarizeGroup(subgroup, allowance);
    spareLength -= summary.length - minLength;
    return summary;
  });
  return summaries.sort().join(' ');
}

/** Tags name the topics of a catalog whose names start with verbs. */
function summarizeTags(tools: ResolvedTool[], maxLength: number): string {
  const counts = new Map<string, number>();
  for (const { tags } of tools) for (const tag of tags) counts.set(tag, (counts.get(tag) ?? 0) + 1);
  let summary = '';
  for (const [tag, count] of [...counts].sort((a, b) => b[1] - a[1])) {
    const extended = `${summary ? `${summary},` : ' Topics:'} ${tag}(${count})`;
    if (extended.length > maxLength) break;
    summary = extended;
  }
  return summary;
}

/** Lists the name of every tool if that fits in `maxLength`, and otherwise groups with their sizes, as in `order_*(12)`. */
export function buildOutline(tools: ResolvedTool[], maxLength: number): string {
  const names = tools.map(({ name }) => name);
  const allNames = listAllNames(names, maxLength);
  if (allNames !== undefined) return allNames;
  const tags = summarizeTags(tools, MAX_TAGS_SHARE * maxLength);
  return summarizeGroup({ prefix: '', names }, maxLength - tags.length) + tags;
}
