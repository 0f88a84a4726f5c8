import { SearchX } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { hasErrorCode } from '../../api/errors.ts';
import type { Resource } from '../../state/resource.ts';
import { EmptyState } from '../../ui/empty-state.tsx';
import { ResourceView } from '../../ui/resource-view.tsx';

interface ErasableResourceViewProps<Data> {
  resource: Resource<Data>;
  /** Names the record, such as "call". */
  noun: string;
  /** Shown when the record is not found. */
  actions?: ComponentChildren;
  children(data: Data): ComponentChildren;
}

/** A `ResourceView` that hides its last data on `not_found`, since erased visitor data must leave the screen. */
export function ErasableResourceView<Data>({
  resource,
  noun,
  actions,
  children,
}: ErasableResourceViewProps<Data>): JSX.Element {
  if (!hasErrorCode(resource.error.value, 'not_found'))
    return <ResourceView resource={resource}>{children}</ResourceView>;
  return (
    <EmptyState icon={SearchX} title={`This ${noun} was not found`} actions={actions}>
      It may have been erased with its visitor’s data, or deleted after the retention period.
    </EmptyState>
  );
}
