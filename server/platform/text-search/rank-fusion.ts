export interface WeightedRanking<Item> {
  /** Best first, without duplicates. */
  items: readonly Item[];
  getWeight(item: Item): number;
}

/** Reciprocal rank fusion's `k`. The higher it is, the more agreement between rankings counts against a top rank in one. */
const RANK_OFFSET = 10;

/** Merges rankings whose scores are not comparable, such as a keyword and an embedding search. Best first. */
export function fuseRankings<Item>(rankings: readonly WeightedRanking<Item>[]): Item[] {
  const scores = new Map<Item, number>();
  for (const { items, getWeight } of rankings)
    for (const [rank, item] of items.entries())
      scores.set(item, (scores.get(item) ?? 0) + getWeight(item) / (RANK_OFFSET + rank));
  return [...scores].sort((a, b) => b[1] - a[1]).map(([item]) => item);
}
