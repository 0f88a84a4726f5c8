import { Fragment, type JSX } from 'preact';
import { getOwnProperty } from '../../protocol/json.ts';
import type { ArgumentInput } from './arguments.ts';
import { SelectField, TextField, toSelectOptions } from './fields.tsx';

/** Optional inputs beyond this count are collapsed, since an imported operation can have hundreds. */
const MIN_VISIBLE_INPUTS = 8;

interface ArgumentGridProps {
  inputs: ArgumentInput[];
  children(input: ArgumentInput, label: string): JSX.Element;
}

/** Lays out one control for each of `inputs`. */
export function ArgumentGrid({ inputs, children }: ArgumentGridProps): JSX.Element {
  const fields = inputs.map((input) => (
    <Fragment key={input.name}>
      {children(input, input.isRequired ? input.name : `${input.name} (optional)`)}
    </Fragment>
  ));
  const visibleCount = Math.max(MIN_VISIBLE_INPUTS, inputs.findLastIndex(({ isRequired }) => isRequired) + 1);
  return (
    <>
      {fields.length > 0 && <div class="inputs">{fields.slice(0, visibleCount)}</div>}
      {fields.length > visibleCount && (
        <details>
          <summary>{fields.length - visibleCount} more arguments</summary>
          <div class="inputs">{fields.slice(visibleCount)}</div>
        </details>
      )}
    </>
  );
}

interface ArgumentFieldsProps {
  inputs: ArgumentInput[];
  value: Record<string, string>;
  onChange(textByName: Record<string, string>): void;
}

/** The arguments of one call, as text. `parseArguments` converts them. */
export const ArgumentFields = ({ inputs, value, onChange }: ArgumentFieldsProps): JSX.Element => (
  <ArgumentGrid inputs={inputs}>
    {({ name, type, description, choices }, label) => {
      const fieldProps = {
        label,
        hint: description.slice(0, 140),
        value: getOwnProperty(value, name) ?? '',
        onChange: (text: string) => onChange({ ...value, [name]: text }),
      };
      return choices.length ? (
        <SelectField options={toSelectOptions(['', ...choices.map(String)])} {...fieldProps} />
      ) : (
        <TextField
          isCode
          placeholder={type === 'array' || type === 'object' ? `JSON ${type}` : type}
          {...fieldProps}
        />
      );
    }}
  </ArgumentGrid>
);
