import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { MAX_MODE_RULES } from '../../../protocol/limits.ts';
import type { ArgumentInput } from '../../forms/arguments.ts';
import type { FieldBinding } from '../../forms/draft.ts';
import { SelectField } from '../../forms/fields.tsx';
import { FoldedSection } from '../../forms/folded-section.tsx';
import { JsonField } from '../../forms/json-field.tsx';
import { SentenceListField } from '../../forms/sentence-list-field.tsx';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/notice.tsx';
import { MODE_CLAUSES } from '../availability/describe-call-policy.ts';
import { IdentityFields } from '../availability/identity-fields.tsx';
import { MatchListField } from '../availability/match-list-field.tsx';
import { createDraftFromForm, createDraftFromJson, type RuleDraft } from '../availability/rule-draft.ts';
import { EMPTY_RULE_FORM, type RuleForm } from '../availability/rule-form.ts';
import {
  createMatch,
  describeModeRuleRow,
  tryParseModeRule,
  validateCondition,
  type ModeRuleRow,
} from './mode-rule-rows.ts';
import { listModeRuleWarnings, type ModeRuleContext, type ModeRuleWarning } from './mode-rule-warnings.ts';

function describeWarning(warning: ModeRuleWarning): string {
  switch (warning.kind) {
    case 'no_quota':
      return 'This rule relaxes approval, and no quota limits it. A visitor can split one large call into several small ones.';
    case 'context':
      return 'This rule reads the page context, which a visitor can forge. Use a claim or an argument instead.';
    case 'unknown_argument':
      return `This tool has no argument “${warning.argument}”.`;
    case 'type_mismatch':
      return `The value and “${warning.argument}” have different types, so they are never equal and can’t be ordered.`;
    case 'optional_argument':
      return `“${warning.argument}” is optional, and this rule also applies to calls that leave it out. To exempt them, add the condition that it exists.`;
    case 'text_order':
      return `“${warning.argument}” is text, which is ordered alphabetically: “100” is less than “50”.`;
  }
}

function ConditionFields({
  name,
  value: { json, form },
  onChange,
  toolArguments,
}: FieldBinding<RuleDraft> & { toolArguments: ArgumentInput[] }): JSX.Element {
  const prefersJson = useSignal(false);
  const setForm = (nextForm: RuleForm) => onChange(createDraftFromForm(nextForm));

  function setJson(text: string): void {
    // Otherwise the form would replace the text area as soon as it could express the text.
    prefersJson.value = true;
    onChange(createDraftFromJson(text, validateCondition));
  }

  return (
    <>
      {form && !prefersJson.value ? (
        <>
          <MatchListField
            legend="If all of these hold"
            noun="condition"
            name={name}
            hint={toolArguments.length ? undefined : 'Name an argument as the tool’s schema does.'}
            emptyRow={createMatch(toolArguments)}
            toolArguments={toolArguments}
            value={form.matches}
            onChange={(matches) => setForm({ ...form, matches })}
          />
          <FoldedSection summary="Sign-in and scopes" isUsed={form.signedIn || !!form.scopes}>
            <IdentityFields form={form} onChange={setForm} />
          </FoldedSection>
        </>
      ) : (
        <JsonField
          label="Condition as JSON"
          hint={form ? 'It can also use and, or and not.' : 'The form can’t express this condition.'}
          name={name}
          validate={validateCondition}
          value={json}
          onChange={setJson}
        />
      )}
      {form && (
        <div class="format-toggle">
          <Button variant="quiet" onClick={() => (prefersJson.value = !prefersJson.value)}>
            {prefersJson.value ? 'Edit as a form' : 'Edit as JSON'}
          </Button>
        </div>
      )}
    </>
  );
}

export function ModeRulesField({
  context,
  ...binding
}: FieldBinding<ModeRuleRow[]> & { context: ModeRuleContext }): JSX.Element {
  const { defaultMode, toolArguments } = context;

  function renderWarnings(row: ModeRuleRow) {
    const modeRule = tryParseModeRule(row);
    const messages = new Set(modeRule && listModeRuleWarnings(modeRule, context).map(describeWarning));
    return [...messages].map((message) => <Notice tone="warning">{message}</Notice>);
  }

  return (
    <SentenceListField<ModeRuleRow>
      legend="Mode rules"
      noun="rule"
      isOrdered
      maxRowCount={MAX_MODE_RULES}
      newRow={{
        when: createDraftFromForm({ ...EMPTY_RULE_FORM, matches: [createMatch(toolArguments)] }),
        mode: defaultMode === 'visitor' ? 'staff' : 'visitor',
      }}
      describeRow={describeModeRuleRow}
      renderWarnings={renderWarnings}
      footer={
        !binding.value.length ? (
          <small>The first rule that matches a call decides who approves it.</small>
        ) : (
          <p class="otherwise">Otherwise, {MODE_CLAUSES[defaultMode]}.</p>
        )
      }
      {...binding}
    >
      {({ name, value: row, onChange }) => (
        <>
          <ConditionFields
            name={`${name}.when`}
            toolArguments={toolArguments}
            value={row.when}
            onChange={(when) => onChange({ ...row, when })}
          />
          <div class="inputs">
            <SelectField
              label="Then"
              name={`${name}.mode`}
              options={MODE_CLAUSES}
              value={row.mode}
              onChange={(mode) => onChange({ ...row, mode })}
            />
          </div>
        </>
      )}
    </SentenceListField>
  );
}
