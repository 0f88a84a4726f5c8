import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { Button } from '../ui/button.tsx';
import { formatNumber } from '../ui/format.ts';
import { ChecklistGroup } from './checklist-group.tsx';
import { ChecklistRows, type ChecklistItem } from './checklist-rows.tsx';
import { SearchField } from './fields.tsx';

export type { ChecklistItem };

export interface ChecklistProps {
  label: string;
  items: ChecklistItem[];
  value: string[];
  onChange(ids: string[]): void;
}

/** With more items, the groups start folded. */
const MAX_UNFOLDED_ITEMS = 25;
const MAX_UNFOLDED_MATCHES = 100;

function filterItems(items: ChecklistItem[], searchText: string): ChecklistItem[] {
  const searchTerms = searchText.toLowerCase().split(/\s+/);
  return items.filter(({ id, title, description, warning, group }) => {
    const itemText = [id, title, description, warning, group].join(' ').toLowerCase();
    return searchTerms.every((term) => itemText.includes(term));
  });
}

/** Enter on a checkbox would submit the enclosing form. */
function preventImplicitSubmit(event: KeyboardEvent): void {
  if (event.key === 'Enter' && event.target instanceof HTMLInputElement) event.preventDefault();
}

/**
 * A searchable list of checkboxes, in groups if its items have more than one. The bulk buttons and a group's checkbox
 * apply to the items that match the search.
 */
export function Checklist({ label, items, value, onChange }: ChecklistProps): JSX.Element {
  const searchText = useSignal('');
  const matchingItems = filterItems(items, searchText.value);
  const hasGroups = items.some(({ group }) => group !== items[0]?.group);
  const selectedIds = new Set(value);

  function setSelected(targetItems: ChecklistItem[], isSelected: boolean): void {
    const targetIds = new Set(
      targetItems.flatMap(({ id, lockedValue }) => (lockedValue === undefined ? id : [])),
    );
    onChange([...(isSelected ? selectedIds.union(targetIds) : selectedIds.difference(targetIds))]);
  }

  return (
    <>
      <div class="toolbar">
        <SearchField
          label={`Search ${label}`}
          value={searchText.value}
          onChange={(text) => (searchText.value = text)}
        />
        <Button onClick={() => setSelected(matchingItems, true)}>Tick all</Button>
        <Button onClick={() => setSelected(matchingItems, false)}>Untick all</Button>
      </div>
      {searchText.value && (
        <small role="status">
          {formatNumber(matchingItems.length)} of {formatNumber(items.length)} match
        </small>
      )}
      <div class="checklist" role="group" aria-label={label} onKeyDown={preventImplicitSubmit}>
        {hasGroups ? (
          [...Map.groupBy(matchingItems, ({ group = '' }) => group)].map(([name, groupItems]) => (
            <ChecklistGroup
              key={name}
              name={name}
              items={groupItems}
              isOpenByDefault={
                matchingItems.length <= (searchText.value ? MAX_UNFOLDED_MATCHES : MAX_UNFOLDED_ITEMS)
              }
              selectedIds={selectedIds}
              onSelect={setSelected}
            />
          ))
        ) : (
          <ChecklistRows items={matchingItems} selectedIds={selectedIds} onSelect={setSelected} />
        )}
        {!matchingItems.length && <i>Nothing matches.</i>}
      </div>
    </>
  );
}
