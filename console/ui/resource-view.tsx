import type { ComponentChildren, JSX } from 'preact';
import type { List } from '../../protocol/admin/lists.ts';
import type { PagedList, Resource } from '../state/resource.ts';
import { Button } from './button.tsx';
import { formatNumber } from './format.ts';
import { ErrorNotice } from './notice.tsx';

/** Renders the loading and error states of `resource`, and `children` once it has data. */
export function ResourceView<Data>({
  resource,
  children,
}: {
  resource: Resource<Data>;
  children(data: Data): ComponentChildren;
}): JSX.Element {
  const data = resource.data.value;
  const error = resource.error.value;
  if (data === undefined && !error)
    return (
      <div class="skeleton" role="progressbar" aria-label="Loading">
        <i />
        <i />
        <i />
      </div>
    );
  return (
    <>
      {error && <ErrorNotice error={error} onRetry={resource.reload} />}
      {data !== undefined && children(data)}
    </>
  );
}

/** The item count of `list`, and the buttons that load more. */
export function PaginationFooter<Page extends List<unknown> & { total?: number }>({
  list,
}: {
  list: PagedList<Page>;
}): JSX.Element | null {
  const { items = [], nextCursor, total } = list.data.value ?? {};
  if (!items.length || (!nextCursor && total === undefined)) return null;
  return (
    <div class="more">
      <span role="status">
        Showing {formatNumber(items.length)}
        {total !== undefined && ` of ${formatNumber(total)}`}
      </span>
      {nextCursor && <Button onClick={() => list.loadMore()}>Load more</Button>}
      {nextCursor && total !== undefined && <Button onClick={() => list.loadMore(Infinity)}>Load all</Button>}
    </div>
  );
}
