import type { JSX } from 'preact';
import type { ToolView } from '../../../protocol/admin/tools.ts';
import { findRuleProblem } from '../../../protocol/tools/rule.ts';
import { createFieldError } from '../../api/errors.ts';
import { encodePath } from '../../api/paths.ts';
import { DraftForm } from '../../forms/draft-form.tsx';
import { useDraft } from '../../forms/draft.ts';
import { JsonField } from '../../forms/json-field.tsx';
import { useResource } from '../../state/resource.ts';
import { Notice } from '../../ui/notice.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { ResourceView } from '../../ui/resource-view.tsx';
import { saveWithCancellationWarning } from '../tools/cancelled-calls.ts';
import { UnrestrictedCredentialWarning } from '../tools/credential-warning.tsx';
import { describeRule } from './describe-rule.ts';
import { getRulePath } from './list.tsx';
import { IdentityFields } from './identity-fields.tsx';
import { MatchListField } from './match-list-field.tsx';
import { createDraftFromForm, createDraftFromJson, formatRule, parseRule } from './rule-draft.ts';
import type { RuleForm } from './rule-form.ts';
import { combineRules } from '../../../protocol/tools/source-settings.ts';

const toFormValues = (tool: ToolView) => ({
  rule: createDraftFromJson(formatRule(tool.rule), findRuleProblem),
});

function RuleEditor({ tool, onSaved }: { tool: ToolView; onSaved(tool: ToolView): void }): JSX.Element {
  const draft = useDraft(toFormValues(tool), { storageKey: getRulePath(tool.name) });
  const { json, form } = draft.values.rule;
  const { rule, error } = parseRule(json, findRuleProblem);
  const setForm = (nextForm: RuleForm) => draft.setValues({ rule: createDraftFromForm(nextForm) });

  async function saveRule() {
    if (error) throw createFieldError('rule', error.message);
    const savedTool = await saveWithCancellationWarning<ToolView>('patch', encodePath`/tools/${tool.name}`, {
      rule,
      version: tool.version,
    });
    onSaved(savedTool);
    return toFormValues(savedTool);
  }

  return (
    <DraftForm draft={draft} onSave={saveRule} describeField={() => describeRule(tool.rule)}>
      {tool.inherited?.rule && (
        <Notice>
          The rule for all tools of {tool.inherited.source} must also hold:{' '}
          {describeRule(tool.inherited.rule)}.
        </Notice>
      )}
      <Card
        title="Conditions"
        description="All of them must hold. With none, every visitor is offered the tool."
      >
        {form ? (
          <>
            <IdentityFields form={form} onChange={setForm} />
            <MatchListField
              legend="Attribute matches"
              noun="match"
              hint="A value matches only its own type, and the claim sub is always text. Claims come from a verified token. The page controls the context, so don’t use it for authorization."
              emptyRow={{ source: 'claim', name: '', op: 'eq', value: '' }}
              value={form.matches}
              onChange={(matches) => setForm({ ...form, matches })}
            />
          </>
        ) : (
          <Notice>
            {error
              ? 'The form comes back when the JSON below is a rule that it can show.'
              : 'The form can’t express this rule, so it leaves it as it is. Edit it as JSON below.'}
          </Notice>
        )}
      </Card>
      <Card title="As JSON" description="Here a rule can also use and, or and not.">
        <JsonField
          label="Rule as JSON"
          hideLabel
          name="rule"
          placeholder={'{ "or": [{ "claim": "plan", "op": "eq", "value": "pro" }, { "scopes": ["admin"] }] }'}
          validate={findRuleProblem}
          value={json}
          onChange={(text) => draft.setValues({ rule: createDraftFromJson(text, findRuleProblem) })}
        />
        {!error && (
          <p>
            <b>Offered to:</b> {describeRule(combineRules(tool.inherited?.rule, rule))}
          </p>
        )}
      </Card>
      {!error && tool.enabled && <UnrestrictedCredentialWarning tools={[{ ...tool, rule }]} />}
    </DraftForm>
  );
}

export function RulePage({ name }: { name: string }): JSX.Element {
  const resource = useResource<ToolView>(encodePath`/tools/${name}`, ['catalog']);
  return (
    <Page title={`Who is offered ${name}`} backLink={['/tools/availability', 'Availability']} isNarrow>
      <ResourceView resource={resource}>
        {(tool) => <RuleEditor tool={tool} onSaved={resource.set} />}
      </ResourceView>
    </Page>
  );
}
