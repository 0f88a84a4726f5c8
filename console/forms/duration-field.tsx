import type { JSX } from 'preact';
import type { FieldBinding } from './draft.ts';
import { listUnits, type Duration, type DurationUnit } from './duration.ts';
import { SelectField, TextField } from './fields.tsx';

interface DurationFieldProps extends FieldBinding<Duration> {
  label: string;
  /** The unit of the field in the admin API, which is the smallest that the owner can choose. */
  baseUnit: DurationUnit;
}

export const DurationField = ({
  label,
  baseUnit,
  name,
  value,
  onChange,
}: DurationFieldProps): JSX.Element => (
  <div class="duration">
    <TextField
      label={label}
      type="number"
      name={name}
      value={value.amount}
      onChange={(amount) => onChange({ ...value, amount })}
    />
    <SelectField
      label="Unit"
      options={listUnits(baseUnit)
        .toReversed()
        .map((unit) => [unit, `${unit}s`] as const)}
      value={value.unit}
      onChange={(unit) => onChange({ ...value, unit })}
    />
  </div>
);
