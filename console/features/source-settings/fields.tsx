import type { JSX } from 'preact';
import { findRuleProblem } from '../../../protocol/tools/rule.ts';
import type { FieldBinding } from '../../forms/draft.ts';
import { CheckboxField } from '../../forms/fields.tsx';
import { FoldedSection } from '../../forms/folded-section.tsx';
import { JsonField } from '../../forms/json-field.tsx';
import { PairListField } from '../../forms/pair-rows.tsx';
import { describeRule } from '../availability/describe-rule.ts';
import { formatRule, parseRule } from '../availability/rule-draft.ts';
import { requiresSignIn, withSignIn } from '../availability/rule-form.ts';
import type { SourceSettingValues } from './values.ts';

interface SourceSettingsFieldsProps {
  values: SourceSettingValues;
  onChange(patch: Partial<SourceSettingValues>): void;
}

/** The rule, headers and bound arguments that apply to every tool of an import or an MCP server. */
export function SourceSettingsFields({ values, onChange }: SourceSettingsFieldsProps): JSX.Element {
  const { rule, error } = parseRule(values.rule, findRuleProblem);
  const validRule = error ? null : rule;
  const hasOtherConditions = !!error || !!withSignIn(validRule, false);
  const bindField = <Name extends keyof SourceSettingValues>(
    name: Name,
  ): FieldBinding<SourceSettingValues[Name]> => ({
    name,
    value: values[name],
    onChange: (value) => onChange({ [name]: value }),
  });
  return (
    <>
      <CheckboxField
        label="Signed-in users only"
        hint="Applies to all of its tools, beside each tool’s own rule."
        disabled={!!error}
        value={requiresSignIn(validRule)}
        onChange={(isChecked) => onChange({ rule: formatRule(withSignIn(validRule, isChecked)) })}
      />
      <FoldedSection
        summary="Bound arguments, headers and rule"
        isUsed={hasOtherConditions || values.headers.length > 0 || values.boundArguments.length > 0}
      >
        <PairListField
          legend="Bound arguments"
          noun="bound argument"
          hint="The model can’t see or set these. A value may contain {{user.id}} or {{user.claims.NAME}}."
          {...bindField('boundArguments')}
        />
        <PairListField
          legend="Headers"
          noun="header"
          hint="Sent with every call. A value may contain {{user.id}} or {{user.claims.NAME}}."
          {...bindField('headers')}
        />
        <JsonField
          label="Rule as JSON"
          hint={!error && `Offered to: ${describeRule(rule)}.`}
          placeholder={'{ "claim": "plan", "op": "eq", "value": "pro" }'}
          rows={3}
          validate={findRuleProblem}
          {...bindField('rule')}
        />
      </FoldedSection>
    </>
  );
}
