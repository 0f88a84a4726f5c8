import { batch, signal, type Signal } from '@preact/signals';
import { useEffect, useLayoutEffect, useMemo } from 'preact/hooks';
import type { List } from '../../protocol/admin/lists.ts';
import type { LiveTopic } from '../../protocol/admin/live.ts';
import { api } from '../api/client.ts';
import { withQuery } from '../api/paths.ts';
import { subscribeToTopics } from './live-updates.ts';

type Loader<Data> = (abortSignal: AbortSignal) => Promise<Data>;

/** Data read from the server. The last loaded value stays in `data` during a reload, and after a failed one. */
export interface Resource<Data> {
  data: Signal<Data | undefined>;
  /** The failure of the last load. */
  error: Signal<Error | undefined>;
  /** Aborts any pending load and loads again. It never rejects: a failure goes to `error`. */
  reload: () => Promise<void>;
  /** Loads again after any pending load has finished, so that frequent changes can't starve it. */
  refresh: () => void;
  /** Shows the response to a write. A pending load may be older than `nextData`, so it restarts. */
  set: (nextData: Data) => void;
  /** Sets the loader and loads. Returns a function that aborts and stops loading. */
  start: (loader: Loader<Data>) => () => void;
}

export function createResource<Data>(): Resource<Data> {
  const data = signal<Data>();
  const error = signal<Error>();
  let currentLoader: Loader<Data> | undefined;
  let pendingLoad: AbortController | undefined;
  let isRefreshQueued = false;

  async function reloadData(): Promise<void> {
    pendingLoad?.abort();
    isRefreshQueued = false;
    if (!currentLoader) return;
    const controller = new AbortController();
    pendingLoad = controller;
    const outcome = await currentLoader(controller.signal).then(
      (loadedData) => ({ data: loadedData, error: undefined }),
      (loadError: Error) => ({ data: data.peek(), error: loadError }),
    );
    if (controller.signal.aborted) return;
    pendingLoad = undefined;
    batch(() => {
      data.value = outcome.data;
      error.value = outcome.error;
    });
    if (isRefreshQueued) startReload();
  }

  function startReload(): void {
    // It never rejects.
    void reloadData();
  }

  return {
    data,
    error,
    reload: reloadData,
    refresh() {
      if (pendingLoad) isRefreshQueued = true;
      else startReload();
    },
    set(nextData) {
      data.value = nextData;
      if (pendingLoad) startReload();
    },
    start(loader) {
      currentLoader = loader;
      startReload();
      return () => {
        currentLoader = undefined;
        pendingLoad?.abort();
      };
    },
  };
}

/** Runs `loader` on mount, when `key` changes, and when one of the initial `topics` changes. */
export function useLoader<Data>(key: string, loader: Loader<Data>, topics: LiveTopic[] = []): Resource<Data> {
  const resource = useMemo(() => createResource<Data>(), []);
  useLayoutEffect(() => resource.start(loader), [key]);
  useEffect(() => subscribeToTopics(topics, resource.refresh), []);
  return resource;
}

/** Loads `GET /api{path}`, and reloads it when one of `topics` changes. */
export const useResource = <Data>(path: string, topics?: LiveTopic[]): Resource<Data> =>
  useLoader(path, (abortSignal) => api.get<Data>(path, abortSignal), topics);

const PAGE_SIZE = 50;
/** The highest `limit` that the admin API accepts. */
const MAX_PAGE_SIZE = 500;

/** Follows `nextCursor` until it has `itemCount` items or the list ends. */
async function fetchList<Page extends List<unknown>>(
  path: string,
  itemCount: number,
  abortSignal: AbortSignal,
): Promise<Page> {
  const items: unknown[] = [];
  let page: Page | undefined;
  do {
    const limit = Math.min(itemCount - items.length, MAX_PAGE_SIZE);
    page = await api.get<Page>(withQuery(path, { limit, cursor: page?.nextCursor }), abortSignal);
    items.push(...page.items);
  } while (page.nextCursor && items.length < itemCount);
  return { ...page, items };
}

/** Loads every page of the list at `path`. */
export const useFullList = <Item>(path: string, topics: LiveTopic[]): Resource<List<Item>> =>
  useLoader(path, (abortSignal) => fetchList<List<Item>>(path, Infinity, abortSignal), topics);

export interface PagedList<Page extends List<unknown>> extends Resource<Page> {
  /** Extends the list by `itemCount` items, or by one page. */
  loadMore: (itemCount?: number) => Promise<void>;
}

/** A list that grows a page at a time. A change to one of `topics` reloads all of its loaded items. */
export function usePagedList<Page extends List<unknown>>(path: string, topics: LiveTopic[]): PagedList<Page> {
  const requested = useMemo(() => ({ itemCount: PAGE_SIZE }), [path]);
  const resource = useLoader(
    path,
    (abortSignal) => fetchList<Page>(path, requested.itemCount, abortSignal),
    topics,
  );
  function loadMore(itemCount = PAGE_SIZE): Promise<void> {
    requested.itemCount += itemCount;
    return resource.reload();
  }
  return { ...resource, loadMore };
}
