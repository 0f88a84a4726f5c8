import type { JSX } from 'preact';
import type { ToolView } from '../../../protocol/admin/tools.ts';
import { getDefaultMode, type Mode } from '../../../protocol/policy.ts';
import { isModeSuperseded } from '../../../protocol/tools/explicit-mode.ts';
import type { Draft } from '../../forms/draft.ts';
import { CheckboxField, SelectField, TextField, toSelectOptions } from '../../forms/fields.tsx';
import { Card } from '../../ui/page.tsx';
import { describeRule } from '../availability/describe-rule.ts';
import { getRulePath } from '../availability/list.tsx';
import { requiresSignIn, withSignIn } from '../availability/rule-form.ts';
import { UnrestrictedCredentialWarning } from '../tools/credential-warning.tsx';
import {
  ModeField,
  PermissionField,
  type ModeChoice,
  type PermissionChoice,
} from '../tools/policy-fields.tsx';
import type { ToolFormValues } from './form-values.ts';
import { resolvePermission, setModeRules } from './superseded-modes.ts';
import { combineRules } from '../../../protocol/tools/source-settings.ts';

const RETRY_OPTIONS = toSelectOptions(['0', '1', '2', '3', '4', '5']);

export function PolicyCard({ draft, tool }: { draft: Draft<ToolFormValues>; tool?: ToolView }): JSX.Element {
  const { values, savedValues, bindField, setValues } = draft;
  const kind = tool?.kind ?? 'http';
  const connection = tool?.kind === 'mcp' ? tool.connection : values.connection;
  const effectiveRule = combineRules(tool?.inherited?.rule, values.rule);

  function setPolicy(permission: PermissionChoice, mode: ModeChoice): void {
    setValues({
      permission,
      mode,
      modePermission: mode === savedValues.mode ? '' : resolvePermission(permission, tool),
    });
  }

  function setPermission(permission: PermissionChoice): void {
    const nextPermission = resolvePermission(permission, tool);
    const isSuperseded = (mode: Mode | null) =>
      isModeSuperseded(mode, resolvePermission(values.permission, tool), nextPermission);
    setPolicy(permission, isSuperseded(values.mode || null) ? '' : values.mode);
    const modeRules = values.modeRules.map((row) =>
      isSuperseded(row.mode) ? { ...row, mode: getDefaultMode(nextPermission) } : row,
    );
    setModeRules(draft, modeRules, nextPermission);
  }

  return (
    <Card title="Policy">
      <CheckboxField label={kind === 'ability' ? 'Active' : 'Enabled'} {...bindField('enabled')} />
      <PermissionField
        canInheritFromPage={kind === 'ability'}
        {...bindField('permission')}
        onChange={setPermission}
      />
      <ModeField
        permission={values.permission || (tool?.seen?.permission ?? '')}
        hint={values.modeRules.length > 0 && 'For a call that matches no mode rule.'}
        {...bindField('mode')}
        onChange={(mode) => setPolicy(values.permission, mode)}
      />
      <CheckboxField
        label="Signed-in visitors only"
        hint={
          <>
            Offered to:{' '}
            {describeRule(values.maxAuthAgeSeconds ? withSignIn(effectiveRule, true) : effectiveRule)}.{' '}
            {tool && <a href={getRulePath(tool.name)}>Edit the rule</a>}
          </>
        }
        value={requiresSignIn(values.rule)}
        onChange={(isChecked) => setValues({ rule: withSignIn(values.rule, isChecked) })}
      />
      {values.enabled && <UnrestrictedCredentialWarning tools={[{ rule: effectiveRule, connection }]} />}
      <CheckboxField
        label="Always sent to the model"
        hint="In a large catalog, other tools are sent only when they match the conversation."
        {...bindField('pinned')}
      />
      {kind !== 'ability' && (
        <div class="pair">
          <TextField label="Timeout (seconds)" type="number" required {...bindField('timeoutMs')} />
          {kind === 'http' && (
            <SelectField label="Retries" options={RETRY_OPTIONS} {...bindField('retries')} />
          )}
        </div>
      )}
      {kind === 'http' && (
        <CheckboxField
          label="Safe to send twice"
          hint="Without this, a request that may have changed something is never retried."
          {...bindField('idempotent')}
        />
      )}
    </Card>
  );
}
