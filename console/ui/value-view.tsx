import type { JSX } from 'preact';
import { isLongText, type DisplayField, type DisplayValue } from '../../protocol/display/display-value.ts';
import { splitHiddenCharacters } from '../../protocol/display/hidden-text.ts';

/** Renders untrusted text with its direction isolated, and its invisible characters shown as code points. */
export const ExactText = ({ text }: { text: string }): JSX.Element => (
  <bdi class="exact-text">
    {splitHiddenCharacters(text).map((part, index) => (index % 2 ? <mark dir="ltr">{part}</mark> : part))}
  </bdi>
);

/** Long text gets a scroll container, so that it can't push the values after it out of view. */
const TextValue = ({ text }: { text: string }): JSX.Element =>
  isLongText(text) ? (
    <>
      <div class="long-text" tabIndex={0}>
        <ExactText text={text} />
      </div>
      <small>{text.length.toLocaleString('en')} characters</small>
    </>
  ) : (
    <ExactText text={text} />
  );

function ValueView({ value }: { value: DisplayValue }): JSX.Element {
  switch (value.kind) {
    case 'none':
      return <i>None</i>;
    case 'empty':
      return <i>Empty</i>;
    case 'boolean':
      return <>{value.value ? 'Yes' : 'No'}</>;
    case 'number':
    case 'text':
      return <TextValue text={value.text} />;
    case 'choice':
    case 'name':
    case 'date':
      return (
        <>
          <ExactText text={value.text} />{' '}
          <code class="raw-value">
            <ExactText text={value.raw} />
          </code>
        </>
      );
    case 'decoded':
    case 'binary':
      return (
        <>
          <TextValue text={value.text} />
          <details class="raw-value">
            <summary>{value.kind === 'decoded' ? 'Decoded from Base64' : 'Binary data in Base64'}</summary>
            <TextValue text={value.raw} />
          </details>
        </>
      );
    case 'list':
      return <FieldList isNumbered fields={value.items.map(toNumberedField)} />;
    case 'object':
      return <FieldList fields={value.fields} />;
  }
}

const toNumberedField = (value: DisplayValue, index: number): DisplayField => ({
  key: '',
  label: `${index + 1}.`,
  value,
});

function FieldValue({ value, oldValue, isDefault, isTruncated }: Omit<DisplayField, 'key'>): JSX.Element {
  const truncationNote = isTruncated && <small>Only a part is shown.</small>;
  if (oldValue)
    return (
      <div class="value-change">
        <span class="muted">Before</span>
        <div class="muted">
          <ValueView value={oldValue} /> {truncationNote}
        </div>
        <span class="muted">After</span>
        <div>
          <ValueView value={value} />
        </div>
      </div>
    );
  return (
    <>
      <ValueView value={value} /> {isDefault && <span class="muted">(default)</span>}
      {truncationNote}
    </>
  );
}

/** Renders all of `fields` as nested labelled lines. */
export const FieldList = ({
  fields,
  isNumbered,
}: {
  fields: DisplayField[];
  isNumbered?: boolean;
}): JSX.Element => (
  <dl class={isNumbered ? 'values list' : 'values'}>
    {fields.map(({ key, ...field }) => (
      <div>
        <dt title={key || undefined}>
          <ExactText text={field.label} />
        </dt>
        <dd>
          <FieldValue {...field} />
        </dd>
      </div>
    ))}
  </dl>
);
