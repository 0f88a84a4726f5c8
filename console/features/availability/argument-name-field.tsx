import type { ComponentProps, JSX } from 'preact';
import { SelectField, TextField, toSelectOptions } from '../../forms/fields.tsx';

/** Offers `names`, or takes any name if there are none, as for an ability, whose schema only its page has. */
export function ArgumentNameField({
  names,
  ...fieldProps
}: ComponentProps<typeof TextField> & { names: string[] }): JSX.Element {
  const { value } = fieldProps;
  if (!names.length) return <TextField isCode required {...fieldProps} />;
  const options = toSelectOptions(names);
  if (!names.includes(value)) options.unshift([value, value ? `${value} (not in the schema)` : 'Choose…']);
  return <SelectField required options={options} {...fieldProps} />;
}
