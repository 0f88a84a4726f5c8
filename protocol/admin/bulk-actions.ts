import type { BulkChange, ToolView } from './tools.ts';
import { getMode, type Governance, type Mode } from '../policy.ts';

/** Null if `mode` is the default for the row's permission, so that it follows later changes of the permission. */
export const toStoredMode = (mode: Mode, row: ToolView): Mode | null =>
  mode === getMode({ ...row, mode: null, page: row.seen ?? undefined }) ? null : mode;

type BulkPatch = Partial<Pick<Governance, 'enabled' | 'mode' | 'modeRules'>>;

/** Replaces `auto` in the row's mode and in its mode rules, so that no call runs unasked. */
function requireConfirmation(row: ToolView): BulkPatch | undefined {
  const patch: BulkPatch = {};
  if (row.effectiveMode === 'auto') patch.mode = toStoredMode('visitor', row);
  if (row.modeRules?.some(({ mode }) => mode === 'auto'))
    patch.modeRules = row.modeRules.map((rule) =>
      rule.mode === 'auto' ? { ...rule, mode: 'visitor' } : rule,
    );
  return Object.keys(patch).length ? patch : undefined;
}

/**
 * The patch that `action` applies to `row`, or undefined if it changes nothing. No action changes a mode of `staff` or
 * `never`, or makes a mode rule less strict.
 */
export function getBulkActionPatch(action: BulkChange['action'], row: ToolView): BulkPatch | undefined {
  if (action === 'enable') return row.enabled ? undefined : { enabled: true };
  if (action === 'disable') return row.enabled ? { enabled: false } : undefined;
  if (action === 'require_confirmation') return requireConfirmation(row);
  return row.effectiveMode === 'visitor' ? { mode: toStoredMode('auto', row) } : undefined;
}
