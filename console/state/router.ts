import { computed, signal } from '@preact/signals';
import { CONSOLE_PAGES } from '../../protocol/admin/pages.ts';
import { withQuery, type QueryParams } from '../api/paths.ts';

const HISTORY_DEBOUNCE_MS = 300;
/** Ahead of `location` while a write to the history is debounced. */
const url = signal(new URL(location.href));
let historyTimer: number | undefined;

function readLocation(): void {
  clearTimeout(historyTimer);
  url.value = new URL(location.href);
}

function flushHistory(): void {
  if (url.value.href !== location.href) history.replaceState(null, '', url.value);
}

export const currentPath = computed(() => url.value.pathname.replace(/\/+$/, ''));
export const currentHash = computed(() => url.value.hash);
export const getQueryParam = (name: string): string => url.value.searchParams.get(name) ?? '';

/** Changes the page without loading a document. */
export function navigateTo(href: string, { replace = false } = {}): void {
  if (replace) {
    history.replaceState(null, '', href);
  } else {
    flushHistory();
    history.pushState(null, '', href);
  }
  readLocation();
}

/** The current path and query string, with `query` merged in. */
export const buildCurrentUrl = (query: QueryParams): string =>
  withQuery(url.value.pathname + url.value.search, query);

/** Returns the props of a control whose value is a query parameter, so that a filter can be shared and survives a reload. */
export const bindQueryParam = (name: string): { value: string; onChange: (value: string) => void } => ({
  value: getQueryParam(name),
  onChange(value: string) {
    url.value = new URL(buildCurrentUrl({ [name]: value }), location.href);
    // replaceState is slow enough to delay a search, so it is debounced.
    clearTimeout(historyTimer);
    historyTimer = window.setTimeout(flushHistory, HISTORY_DEBOUNCE_MS);
  },
});

/** Handles the back and forward buttons, and unmodified clicks on links to console pages. */
export function startRouter(): void {
  addEventListener('popstate', readLocation);
  addEventListener('click', (event) => {
    const link = (event.target as Element).closest('a');
    const isModified = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey || event.button !== 0;
    if (!link || isModified || event.defaultPrevented || link.target || link.origin !== location.origin)
      return;
    if (!CONSOLE_PAGES.some((page) => page === link.pathname.split('/')[1])) return;
    event.preventDefault();
    navigateTo(link.href, { replace: link.href === location.href });
  });
}
