import type { JSX } from 'preact';
import { MAX_QUOTAS } from '../../../protocol/limits.ts';
import { isNumeric, type ArgumentInput } from '../../forms/arguments.ts';
import { bindProperty, type FieldBinding } from '../../forms/draft.ts';
import { DurationField } from '../../forms/duration-field.tsx';
import { SelectField, TextField } from '../../forms/fields.tsx';
import { SentenceListField } from '../../forms/sentence-list-field.tsx';
import { ArgumentNameField } from '../availability/argument-name-field.tsx';
import { EXCEEDED_CLAUSES } from '../availability/describe-call-policy.ts';
import { listQuantities } from './mode-rule-rows.ts';
import { describeQuotaRow, type QuotaRow } from './quota-rows.ts';

const NEW_QUOTA: QuotaRow = {
  scope: 'user',
  windowMinutes: { amount: '1', unit: 'day' },
  sumArgument: null,
  max: '',
  onExceeded: 'staff',
};

interface ToolArgumentsProps {
  /** Empty if the tool's schema is unknown. */
  toolArguments: ArgumentInput[];
}

function QuotaFields({
  toolArguments,
  ...binding
}: FieldBinding<QuotaRow> & ToolArgumentsProps): JSX.Element {
  const sumArgument = bindProperty(binding, 'sumArgument');
  const defaultSumArgument = listQuantities(toolArguments)[0]?.name ?? '';
  return (
    <div class="inputs">
      <SelectField
        label="Applies to"
        options={{ user: 'Each user', global: 'Everyone together' }}
        hint={binding.value.scope === 'user' && 'Guests count by IP address.'}
        {...bindProperty(binding, 'scope')}
      />
      <SelectField<string>
        label="Counts"
        options={{ calls: 'Calls', sum: 'The sum of an argument' }}
        value={sumArgument.value === null ? 'calls' : 'sum'}
        onChange={(measure) => sumArgument.onChange(measure === 'sum' ? defaultSumArgument : null)}
      />
      {sumArgument.value !== null && (
        <ArgumentNameField
          label="Argument"
          hint="A missing or negative value exceeds the quota."
          names={toolArguments.filter(({ type }) => !type || isNumeric(type)).map(({ name }) => name)}
          {...sumArgument}
          value={sumArgument.value}
        />
      )}
      <TextField label="Limit" type="number" {...bindProperty(binding, 'max')} />
      <DurationField label="Window" baseUnit="minute" {...bindProperty(binding, 'windowMinutes')} />
      <SelectField label="Beyond that" options={EXCEEDED_CLAUSES} {...bindProperty(binding, 'onExceeded')} />
    </div>
  );
}

export const QuotasField = ({
  toolArguments,
  ...binding
}: FieldBinding<QuotaRow[]> & ToolArgumentsProps): JSX.Element => (
  <SentenceListField
    legend="Quotas"
    noun="quota"
    maxRowCount={MAX_QUOTAS}
    newRow={NEW_QUOTA}
    describeRow={describeQuotaRow}
    footer={
      !binding.value.length && <small>Limit the number of calls, or the sum of an argument, over time.</small>
    }
    {...binding}
  >
    {(rowBinding) => <QuotaFields toolArguments={toolArguments} {...rowBinding} />}
  </SentenceListField>
);
