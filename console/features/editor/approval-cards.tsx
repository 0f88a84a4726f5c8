import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ToolView } from '../../../protocol/admin/tools.ts';
import { getDefaultMode } from '../../../protocol/policy.ts';
import { withQuery } from '../../api/paths.ts';
import { listArgumentPaths, type ArgumentInput } from '../../forms/arguments.ts';
import type { Draft, FieldBinding } from '../../forms/draft.ts';
import { DurationField } from '../../forms/duration-field.tsx';
import type { Duration } from '../../forms/duration.ts';
import { CheckboxField, TextField } from '../../forms/fields.tsx';
import { FoldedSection } from '../../forms/folded-section.tsx';
import { ModeRulesField } from '../call-policy/mode-rules-field.tsx';
import { QuotasField } from '../call-policy/quotas-field.tsx';
import { PreviewField } from '../confirmation/preview-field.tsx';
import { getDraftSchema } from './draft-schema.ts';
import type { ToolFormValues } from './form-values.ts';
import { resolvePermission, setModeRules } from './superseded-modes.ts';

const DEFAULT_MAX_AUTH_AGE: Duration = { amount: '5', unit: 'minute' };

interface CardProps {
  draft: Draft<ToolFormValues>;
  tool?: ToolView;
  toolArguments: ArgumentInput[];
}

const renderSummary = (title: string, description: string) => (
  <>
    <h2>{title}</h2> <span>{description}</span>
  </>
);

const MaxAuthAgeField = ({ name, value, onChange }: FieldBinding<Duration | null>): JSX.Element => (
  <>
    <CheckboxField
      label="Require a recent sign-in"
      hint="The visitor always confirms, and signs in again if their token’s auth_time is too old. Guests are not offered the tool."
      value={!!value}
      onChange={(isChecked) => onChange(isChecked ? DEFAULT_MAX_AUTH_AGE : null)}
    />
    {value && (
      <div class="inputs">
        <DurationField label="Maximum age" baseUnit="second" name={name} value={value} onChange={onChange} />
      </div>
    )}
  </>
);

function CallPolicyCard({ draft, tool, toolArguments }: CardProps): JSX.Element {
  const { values, bindField } = draft;
  const permission = resolvePermission(values.permission, tool);
  const defaultMode = values.mode || getDefaultMode(permission);
  const hasQuota = values.quotas.length > 0;
  return (
    <FoldedSection
      className="card folded"
      summary={renderSummary(
        'Rules and quotas',
        'Who approves a call, by its arguments and by earlier calls.',
      )}
      isUsed={values.modeRules.length > 0 || hasQuota || !!values.maxAuthAgeSeconds}
    >
      <ModeRulesField
        context={{ defaultMode, hasQuota, toolArguments }}
        {...bindField('modeRules')}
        onChange={(rows) => setModeRules(draft, rows, permission)}
      />
      <QuotasField toolArguments={toolArguments} {...bindField('quotas')} />
      <MaxAuthAgeField {...bindField('maxAuthAgeSeconds')} />
      {tool && !!tool.modeRules?.length && (
        <small>
          <a href={withQuery('/tools/availability/view-as', { tool: tool.name })}>Try a call in View as</a>,
          which uses the saved rules.
        </small>
      )}
    </FoldedSection>
  );
}

const ConfirmationCard = ({ draft: { values, bindField }, toolArguments }: CardProps): JSX.Element => (
  <FoldedSection
    className="card folded"
    summary={renderSummary('Confirmation', 'What a person sees before they confirm or approve.')}
    isUsed={!!values.preview || !!values.confirm}
  >
    <PreviewField callNames={toolArguments.map(({ name }) => name)} {...bindField('preview')} />
    <TextField
      label="Question"
      hint="Write an argument as {{name}}, and a field of the preview as {{preview.path}}."
      placeholder="Refund {{amount}} to {{preview.customer.name}}?"
      rows={1}
      {...bindField('confirm')}
    />
  </FoldedSection>
);

/** The cards that most tools don't need. Each is collapsed until it is used. */
export function ApprovalCards({ draft, tool }: Omit<CardProps, 'toolArguments'>): JSX.Element {
  const { values } = draft;
  const toolArguments = useMemo(
    () => listArgumentPaths(getDraftSchema(values, tool)),
    [values.inputSchema, JSON.stringify(values.parameters), tool],
  );
  const cardProps = { draft, tool, toolArguments };
  return (
    <>
      <CallPolicyCard {...cardProps} />
      {tool?.kind !== 'ability' && <ConfirmationCard {...cardProps} />}
    </>
  );
}
