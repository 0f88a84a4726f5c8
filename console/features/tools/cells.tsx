import type { ComponentChildren, JSX } from 'preact';
import type { ToolView } from '../../../protocol/admin/tools.ts';
import { toStoredMode } from '../../../protocol/admin/bulk-actions.ts';
import type { Mode, SideEffect } from '../../../protocol/policy.ts';
import { getToolLabel } from '../../../protocol/tools/names.ts';
import { api } from '../../api/client.ts';
import { hasErrorCode } from '../../api/errors.ts';
import { encodePath } from '../../api/paths.ts';
import { Badge } from '../../ui/badge.tsx';
import { requestConfirmation } from '../../ui/confirmation.tsx';
import { MODE_LABELS } from '../../ui/labels.ts';
import { Switch } from '../../ui/switch.tsx';
import { ExactText } from '../../ui/value-view.tsx';
import { hasUnrestrictedCredential, UnrestrictedCredentialWarning } from './credential-warning.tsx';
import { listPolicyNotes } from './policy-summary.ts';
import { getEditorPath, type ToolListResource } from './tool-list.ts';

const TONES_BY_SIDE_EFFECT = { read: undefined, write: 'warning', destructive: 'danger' } as const;

export const SideEffectBadge = ({ sideEffect }: { sideEffect: SideEffect }): JSX.Element => (
  <Badge tone={TONES_BY_SIDE_EFFECT[sideEffect]}>{sideEffect}</Badge>
);

export const ToolNameCell = ({
  tool,
  children,
}: {
  tool: ToolView;
  children?: ComponentChildren;
}): JSX.Element => (
  <th scope="row">
    <div class="row tight">
      <a href={getEditorPath(tool.name)}>
        <ExactText text={getToolLabel({ name: tool.name, title: tool.title || (tool.seen?.title ?? '') })} />
      </a>
      {children}
    </div>
    <code>{tool.name}</code>
  </th>
);

const LOCK_REASONS: Partial<Record<Mode, string>> = {
  staff: 'Staff approve each call, so this switch leaves it alone. Change that in the tool’s editor.',
  never: 'It never runs, so this switch leaves it alone. Change that in the tool’s editor.',
};

function getLockReason({ effectiveMode, modeRules }: ToolView): string | undefined {
  const lockReason = LOCK_REASONS[effectiveMode];
  return lockReason && modeRules?.length
    ? 'Its mode rules decide, so this switch leaves it alone. Change them in the tool’s editor.'
    : lockReason;
}

/** Says what the position of the Require confirmation switch does not. */
function getSwitchNote({ effectiveMode: mode, modeRules }: ToolView): string | undefined {
  if (modeRules?.length) return 'Rules come first';
  if (mode === 'staff') return 'Staff decide';
  return mode === 'never' ? 'Never runs' : undefined;
}

function confirmEnabling(tool: ToolView): true | Promise<boolean> {
  if (!hasUnrestrictedCredential(tool)) return true;
  return requestConfirmation({
    title: `Enable ${tool.name}?`,
    body: <UnrestrictedCredentialWarning tools={[tool]} />,
    confirmLabel: 'Enable',
  });
}

/** The cells for a tool's mode and its two independent switches. */
export function PolicyCells({
  tool,
  updateTool,
}: {
  tool: ToolView;
  updateTool: ToolListResource['updateTool'];
}): JSX.Element {
  const { name, effectiveMode: mode } = tool;
  const switchNote = getSwitchNote(tool);
  const enabledLabel = tool.kind === 'ability' ? 'Active' : 'Enabled';

  // The row may be stale, and must not overwrite a `staff` or `never` mode that was set meanwhile.
  async function saveMode(newMode: Mode, baseTool: ToolView): Promise<void> {
    const lockReason = getLockReason(baseTool);
    if (lockReason) throw new Error(lockReason);
    await updateTool(name, { mode: toStoredMode(newMode, baseTool) }, baseTool.version);
  }

  async function setConfirmation(isRequired: boolean): Promise<void> {
    const newMode = isRequired ? 'visitor' : 'auto';
    // An ability's mode can follow its page without a new `version`, so an ability is always reloaded first.
    if (tool.kind !== 'ability') {
      try {
        return await saveMode(newMode, tool);
      } catch (error) {
        if (!hasErrorCode(error, 'conflict')) throw error;
      }
    }
    await saveMode(newMode, await api.get<ToolView>(encodePath`/tools/${name}`));
  }

  return (
    <>
      <td data-label="When it runs" class="fit">
        {MODE_LABELS[mode]}
        {listPolicyNotes(tool).map((note) => (
          <small>{note}</small>
        ))}
        {mode === 'auto' && tool.seen?.confirm && <small>The page still asks</small>}
      </td>
      <td data-label={enabledLabel} class="fit">
        <Switch
          label={`${enabledLabel}: ${name}`}
          checked={tool.enabled}
          lockReason={tool.kind === 'mcp' && tool.removed ? 'Its MCP server no longer offers it.' : undefined}
          confirmChange={(isChecked) => !isChecked || confirmEnabling(tool)}
          onChange={(isChecked) => updateTool(name, { enabled: isChecked })}
        />
      </td>
      <td data-label="Require confirmation" class="fit">
        <div class="row tight">
          <Switch
            label={`Require confirmation: ${name}`}
            checked={mode === 'visitor' || mode === 'staff'}
            lockReason={getLockReason(tool)}
            onChange={setConfirmation}
          />
          {switchNote && <small>{switchNote}</small>}
        </div>
      </td>
    </>
  );
}
