import type { JSX } from 'preact';
import type { DisplayField, DisplayValue } from '../../../protocol/display/display-value.ts';
import { ExactText } from '../components/exact-text.tsx';
import { useUi } from '../context/context.ts';
import { ScalarValue } from './scalar-value.tsx';
import { getTableRows } from './table-rows.ts';

interface LayoutProps {
  /** Renders a list of similar objects as a table. A table has no room for defaults, so arguments don't use it. */
  allowsTables?: boolean;
}

function Label({ text }: { text: string }): JSX.Element {
  const { t } = useUi();
  return text ? <ExactText text={text} /> : <i>{t('empty')}</i>;
}

function Table({ rows }: { rows: DisplayField[][] }): JSX.Element {
  return (
    <table class="records">
      <thead>
        <tr>
          {rows[0]!.map(({ label }) => (
            <th>
              <Label text={label} />
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {row.map(({ value }) => (
              <td>
                <Value value={value} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function FieldValue({ field, allowsTables }: { field: DisplayField } & LayoutProps): JSX.Element {
  const { t } = useUi();
  const { oldValue, isDefault, isTruncated } = field;
  const value = <Value value={field.value} allowsTables={allowsTables} />;
  const truncationNote = isTruncated && <small class="note">{t('preview_partial')}</small>;
  if (!oldValue)
    return (
      <>
        {value}
        {isDefault && <small> ({t('default')})</small>}
        {truncationNote}
      </>
    );
  return (
    <div class="change">
      <small>{t('value_old')} </small>
      <del>
        <Value value={oldValue} />
        {truncationNote}
      </del>
      <small> {t('value_new')} </small>
      <ins>{value}</ins>
    </div>
  );
}

export function FieldList({ fields, allowsTables }: { fields: DisplayField[] } & LayoutProps): JSX.Element {
  return (
    <dl class="values">
      {fields.map((field) => (
        <div>
          <dt>
            <Label text={field.label} />
          </dt>
          <dd>
            <FieldValue field={field} allowsTables={allowsTables} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** Renders all of `value`, as nested description lists. */
export function Value({ value, allowsTables }: { value: DisplayValue } & LayoutProps): JSX.Element {
  if (value.kind === 'object') return <FieldList fields={value.fields} allowsTables={allowsTables} />;
  if (value.kind !== 'list') return <ScalarValue value={value} />;
  const rows = allowsTables && getTableRows(value.items);
  if (rows) return <Table rows={rows} />;
  return (
    <ul class="values">
      {value.items.map((item) => (
        <li>
          <Value value={item} allowsTables={allowsTables} />
        </li>
      ))}
    </ul>
  );
}
