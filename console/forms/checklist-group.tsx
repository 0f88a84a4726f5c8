import { useSignal } from '@preact/signals';
import { ChevronRight } from 'lucide-preact';
import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { formatNumber } from '../ui/format.ts';
import { ExactText } from '../ui/value-view.tsx';
import { ChecklistRows, type ChecklistRowsProps } from './checklist-rows.tsx';

interface ChecklistGroupProps extends ChecklistRowsProps {
  name: string;
  /** A change of this value overrides the owner's choice. */
  isOpenByDefault: boolean;
}

/** A heading whose checkbox selects all of `items`. Their rows are rendered only while it is open. */
export function ChecklistGroup({ name, isOpenByDefault, ...rowsProps }: ChecklistGroupProps): JSX.Element {
  const { items, selectedIds, onSelect } = rowsProps;
  const isOpen = useSignal(isOpenByDefault);
  useLayoutEffect(() => {
    isOpen.value = isOpenByDefault;
  }, [isOpenByDefault]);
  const selectedCount = items.filter(({ id, lockedValue }) => lockedValue ?? selectedIds.has(id)).length;
  const warningCount = items.filter(({ warning }) => warning).length;
  return (
    <div class="checklist-group" role="group" aria-label={name}>
      <div class="checklist-heading">
        <input
          type="checkbox"
          aria-label={`All of ${name}`}
          checked={selectedCount === items.length}
          indeterminate={selectedCount > 0 && selectedCount < items.length}
          onChange={(event) => onSelect(items, event.currentTarget.checked)}
        />
        <button
          type="button"
          class="plain"
          aria-expanded={isOpen.value}
          onClick={() => (isOpen.value = !isOpen.value)}
        >
          <b>
            <ExactText text={name} />
          </b>
          {warningCount > 0 && <small class="warning">{formatNumber(warningCount)} flagged</small>}
          <small>
            {formatNumber(selectedCount)} of {formatNumber(items.length)}
          </small>
          <ChevronRight />
        </button>
      </div>
      {isOpen.value && <ChecklistRows {...rowsProps} />}
    </div>
  );
}
