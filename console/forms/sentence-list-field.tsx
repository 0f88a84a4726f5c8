import { useSignal } from '@preact/signals';
import { ArrowDown, ArrowUp, Plus, X } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useContext, useLayoutEffect, useRef } from 'preact/hooks';
import { Button, IconButton } from '../ui/button.tsx';
import type { FieldBinding } from './draft.ts';
import { omitFieldErrors } from './form-errors.ts';
import { FieldErrorsContext } from './form.tsx';

interface SentenceListFieldProps<Row> extends FieldBinding<Row[]> {
  legend: string;
  /** Names one row, such as "quota". */
  noun: string;
  /** Shown under the rows. */
  footer?: ComponentChildren;
  /** Adds buttons that move a row. */
  isOrdered?: boolean;
  maxRowCount: number;
  newRow: Row;
  describeRow(row: Row): string;
  /** Shown under a row's sentence, even while the row is collapsed. */
  renderWarnings?(row: Row): ComponentChildren;
  /** Renders the controls of one row. The binding's `name` is the row's path in the admin API. */
  children(binding: FieldBinding<Row>): ComponentChildren;
}

/** An editable list in which each row reads as a sentence, and expands to its controls. */
export function SentenceListField<Row>(props: SentenceListFieldProps<Row>): JSX.Element {
  const { legend, noun, name, value: rows, isOrdered } = props;
  const fieldErrors = useContext(FieldErrorsContext);
  const fieldsetRef = useRef<HTMLFieldSetElement>(null);
  const expandedIndex = useSignal(-1);
  /** Selects the element that gets the focus after the next render. */
  const focusSelector = useRef('');

  useLayoutEffect(() => {
    if (focusSelector.current)
      fieldsetRef.current?.querySelector<HTMLElement>(focusSelector.current)?.focus();
    focusSelector.current = '';
  });

  function setRows(nextRows: Row[]): void {
    // Errors are keyed by index, so after a move or a removal they would mark another row.
    fieldErrors.value = omitFieldErrors(fieldErrors.value, name);
    props.onChange(nextRows);
  }

  function addRow(): void {
    expandedIndex.value = rows.length;
    focusSelector.current = 'li:last-child :is(input, select)';
    setRows([...rows, props.newRow]);
  }

  function removeRow(index: number): void {
    expandedIndex.value = -1;
    focusSelector.current = ':scope > .button';
    setRows(rows.toSpliced(index, 1));
  }

  function moveRow(index: number, direction: 'up' | 'down'): void {
    const targetIndex = index + (direction === 'up' ? -1 : 1);
    const isAtEnd = targetIndex === 0 || targetIndex === rows.length - 1;
    const buttonSelector = `> .row > :nth-child(${direction === 'up' ? 1 : 2})`;
    expandedIndex.value = -1;
    // The focus follows the row. At either end of the list, the pressed button is disabled.
    focusSelector.current = `li:nth-child(${targetIndex + 1}) ${isAtEnd ? 'summary' : buttonSelector}`;
    setRows(rows.with(index, rows[targetIndex]!).with(targetIndex, rows[index]!));
  }

  function handleToggle(index: number, isOpen: boolean): void {
    if (isOpen) expandedIndex.value = index;
    else if (expandedIndex.value === index) expandedIndex.value = -1;
  }

  const renderRow = (row: Row, index: number) => (
    <li>
      <details
        open={expandedIndex.value === index}
        onToggle={(event) => handleToggle(index, event.currentTarget.open)}
      >
        <summary>{props.describeRow(row)}</summary>
        <div class="stack" role="group" aria-label={`Edit ${noun} ${index + 1}`}>
          {props.children({
            name: `${name}[${index}]`,
            value: row,
            onChange: (nextRow) => setRows(rows.with(index, nextRow)),
          })}
        </div>
      </details>
      <div class="row">
        {isOrdered && rows.length > 1 && (
          <>
            <IconButton
              label={`Move ${noun} ${index + 1} up`}
              icon={ArrowUp}
              disabled={index === 0}
              onClick={() => moveRow(index, 'up')}
            />
            <IconButton
              label={`Move ${noun} ${index + 1} down`}
              icon={ArrowDown}
              disabled={index === rows.length - 1}
              onClick={() => moveRow(index, 'down')}
            />
          </>
        )}
        <IconButton label={`Remove ${noun} ${index + 1}`} icon={X} onClick={() => removeRow(index)} />
      </div>
      {props.renderWarnings?.(row)}
    </li>
  );

  return (
    <fieldset class="rows" ref={fieldsetRef} name={name} tabIndex={-1}>
      <legend>{legend}</legend>
      {rows.length > 0 && <ol class="sentences">{rows.map(renderRow)}</ol>}
      {props.footer}
      {fieldErrors.value[name] && (
        <small class="field-error" role="alert">
          {fieldErrors.value[name]}
        </small>
      )}
      <Button variant="quiet" icon={Plus} disabled={rows.length >= props.maxRowCount} onClick={addRow}>
        Add {noun}
      </Button>
    </fieldset>
  );
}
