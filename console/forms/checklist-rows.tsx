import { useSignal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import { Button } from '../ui/button.tsx';
import { formatNumber } from '../ui/format.ts';
import { ExactText } from '../ui/value-view.tsx';

export interface ChecklistItem {
  id: string;
  title: string;
  description?: string;
  /** A line that needs the owner's attention. The search matches it too. */
  warning?: string;
  /** The heading under which the item is folded. */
  group?: string;
  badges: ComponentChildren;
  /** If set, the checkbox is disabled and shows this state. */
  lockedValue?: boolean;
}

export interface ChecklistRowsProps {
  items: ChecklistItem[];
  selectedIds: ReadonlySet<string>;
  onSelect(items: ChecklistItem[], isSelected: boolean): void;
}

const INITIAL_ROW_COUNT = 100;

const normalizeSentence = (text: string): string => text.trim().replace(/\.$/, '').toLowerCase();

function ItemText({ id, title, description, warning }: ChecklistItem): JSX.Element {
  return (
    <span class="title-stack">
      <span>
        <ExactText text={title} />{' '}
        {id !== title && (
          <code class="muted">
            <ExactText text={id} />
          </code>
        )}
      </span>
      {description && normalizeSentence(description) !== normalizeSentence(title) && (
        <small>
          <ExactText text={description} />
        </small>
      )}
      {warning && (
        <small class="warning">
          <ExactText text={warning} />
        </small>
      )}
    </span>
  );
}

export function ChecklistRows({ items, selectedIds, onSelect }: ChecklistRowsProps): JSX.Element {
  const isExpanded = useSignal(false);
  const visibleItems = isExpanded.value ? items : items.slice(0, INITIAL_ROW_COUNT);
  return (
    <>
      {visibleItems.map((item) => (
        <label key={item.id}>
          <input
            type="checkbox"
            checked={item.lockedValue ?? selectedIds.has(item.id)}
            disabled={item.lockedValue !== undefined}
            onChange={(event) => onSelect([item], event.currentTarget.checked)}
          />
          <ItemText {...item} />
          <span class="row tight">{item.badges}</span>
        </label>
      ))}
      {/* The button stays, so that it keeps the keyboard focus. */}
      {items.length > INITIAL_ROW_COUNT && (
        <Button variant="quiet" onClick={() => (isExpanded.value = !isExpanded.value)}>
          {isExpanded.value
            ? `Show the first ${INITIAL_ROW_COUNT}`
            : `Show all ${formatNumber(items.length)}`}
        </Button>
      )}
    </>
  );
}
