/** Bounds the cache of an object that is used as a map. */
const MAX_CACHED_KEYS = 1_000;

/** A key is compared whole, so it may contain dots. */
const startsWithSegment = (path: string, segment: string) =>
  path.startsWith(segment) && /^($|[.[])/.test(path.slice(segment.length));

/** Returns the remainder of each path that starts with `segment`. */
const consumeSegment = (paths: string[], segment: string) =>
  paths.flatMap((path) =>
    startsWithSegment(path, segment) ? path.slice(segment.length).replace(/^\./, '') : [],
  );

/** The remainders of a mapping's paths at one position in a value. The items of a list share their selectors. */
export class PathSelector {
  readonly paths: string[];
  /** One of the paths ends here. */
  readonly isTarget: boolean;
  /** The index of the first of its parent's paths that leads here, for a field. */
  readonly rank: number;
  readonly #hasIndexPath: boolean;
  readonly #fieldSelectors = new Map<string, PathSelector>();
  #itemSelector?: PathSelector;

  constructor(paths: string[], rank = 0) {
    this.paths = paths;
    this.rank = rank;
    this.isTarget = paths.includes('');
    this.#hasIndexPath = paths.some((path) => /^\[\d/.test(path));
  }

  selectField(key: string): PathSelector {
    const cachedSelector = this.#fieldSelectors.get(key);
    if (cachedSelector) return cachedSelector;
    const paths = key ? consumeSegment(this.paths, key) : [];
    const selector = paths.length
      ? new PathSelector(
          paths,
          this.paths.findIndex((path) => startsWithSegment(path, key)),
        )
      : EMPTY_SELECTOR;
    if (this.#fieldSelectors.size < MAX_CACHED_KEYS) this.#fieldSelectors.set(key, selector);
    return selector;
  }

  /** A path may omit the brackets of an array that it traverses. */
  selectItem(index: number): PathSelector {
    this.#itemSelector ??= new PathSelector(
      this.paths.flatMap((path) => (path.startsWith('[') ? consumeSegment([path], '[]') : path)),
    );
    const indexPaths = this.#hasIndexPath && consumeSegment(this.paths, `[${index}]`);
    return indexPaths && indexPaths.length
      ? new PathSelector([...this.#itemSelector.paths, ...indexPaths])
      : this.#itemSelector;
  }
}

const EMPTY_SELECTOR = new PathSelector([]);
