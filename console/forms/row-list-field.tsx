import { Plus, X } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useContext, useRef } from 'preact/hooks';
import { Button, IconButton } from '../ui/button.tsx';
import { FieldErrorsContext } from './form.tsx';

/** Returns the props of the control for one `key` of a row. */
export type BindCell<Row> = <Key extends keyof Row>(
  key: Key,
  label: string,
) => {
  label: string;
  hideLabel: true;
  placeholder: string;
  value: Row[Key];
  onChange(value: Row[Key]): void;
};

interface RowListFieldProps<Row> {
  legend: string;
  /** Leaves the legend to screen readers, where a heading already shows it. */
  hideLegend?: boolean;
  /** Names one row, such as "header". */
  noun: string;
  name?: string;
  hint?: ComponentChildren;
  emptyRow: Row;
  value: Row[];
  onChange(rows: Row[]): void;
  /** Adjusts a row after an edit of one of its cells. */
  reviseRow?(row: Row, previous: Row): Row;
  children(bindCell: BindCell<Row>, row: Row): ComponentChildren;
}

/** An editable list of rows, with buttons to add and remove them. */
export function RowListField<Row>({
  legend,
  hideLegend,
  noun,
  name = '',
  hint,
  emptyRow,
  value,
  onChange,
  reviseRow = (row) => row,
  children,
}: RowListFieldProps<Row>): JSX.Element {
  const errorMessage = useContext(FieldErrorsContext).value[name];
  const fieldsetRef = useRef<HTMLFieldSetElement>(null);

  function addRow(): void {
    onChange([...value, emptyRow]);
    requestAnimationFrame(() =>
      fieldsetRef.current?.querySelector<HTMLElement>('.entry:last-of-type :is(input, select)')?.focus(),
    );
  }

  function removeRow(index: number): void {
    onChange(value.toSpliced(index, 1));
    fieldsetRef.current?.querySelector<HTMLElement>(':scope > .button')?.focus();
  }

  return (
    <fieldset class="rows" ref={fieldsetRef} name={name || undefined} tabIndex={-1}>
      <legend class={hideLegend ? 'visually-hidden' : undefined}>{legend}</legend>
      {value.map((row, index) => (
        <div class="entry">
          {children(
            (key, label) => ({
              label: `${label} of ${noun} ${index + 1}`,
              hideLabel: true,
              placeholder: label,
              value: row[key],
              onChange: (cellValue) =>
                onChange(value.with(index, reviseRow({ ...row, [key]: cellValue }, row))),
            }),
            row,
          )}
          <IconButton label={`Remove ${noun} ${index + 1}`} icon={X} onClick={() => removeRow(index)} />
        </div>
      ))}
      {errorMessage ? (
        <small class="field-error" role="alert">
          {errorMessage}
        </small>
      ) : (
        value.length > 0 && hint && <small>{hint}</small>
      )}
      <Button variant="quiet" icon={Plus} onClick={addRow}>
        Add {noun}
      </Button>
    </fieldset>
  );
}
