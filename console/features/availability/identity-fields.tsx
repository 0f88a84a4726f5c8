import type { JSX } from 'preact';
import { CheckboxField, SelectField, TextField } from '../../forms/fields.tsx';
import type { RuleForm } from './rule-form.ts';

/** The sign-in and scope conditions of a rule. */
export function IdentityFields({
  form,
  onChange,
}: {
  form: RuleForm;
  onChange(form: RuleForm): void;
}): JSX.Element {
  const bindField = <Key extends keyof RuleForm>(key: Key) => ({
    value: form[key],
    onChange: (value: RuleForm[Key]) => onChange({ ...form, [key]: value }),
  });
  return (
    <>
      <CheckboxField label="Sign-in required" {...bindField('signedIn')} />
      <div class="columns">
        <TextField label="Scopes" hint="Separated by spaces." isCode {...bindField('scopes')} />
        <SelectField
          label="The visitor needs"
          options={{ all: 'All of these scopes', any: 'Any of these scopes' }}
          {...bindField('match')}
        />
      </div>
    </>
  );
}
