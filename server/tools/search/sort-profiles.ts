import { listBestSlots } from '../../platform/text-search/scoring.ts';
import { compareByName } from '../resolved-tool.ts';
import type { ToolProfile } from './tool-profile.ts';

/** Best first, without those that score 0. Ties are in order of name, so that every server ranks alike. */
export function sortByScore(
  profiles: Iterable<ToolProfile>,
  getScore: (profile: ToolProfile) => number,
  limit = Infinity,
): ToolProfile[] {
  const candidates = [...profiles];
  const scores = new Float64Array(candidates.map(getScore));
  return listBestSlots(
    scores,
    limit,
    () => 1,
    (a, b) => compareByName(candidates[a]!.tool, candidates[b]!.tool),
  ).map((index) => candidates[index]!);
}
