// Converts between a tool and the editor's values for the fields that govern one call's approval.
import type { ToolView } from '../../../protocol/admin/tools.ts';
import { stringifyExact } from '../../../protocol/exact-json.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { createFieldError } from '../../api/errors.ts';
import { formatDuration, fromDuration, toDuration, type Duration } from '../../forms/duration.ts';
import { describeModeRule, describeQuota } from '../availability/describe-call-policy.ts';
import { parseModeRule, toModeRuleRow, type ModeRuleRow } from '../call-policy/mode-rule-rows.ts';
import { parseQuota, toQuotaRow, type QuotaRow } from '../call-policy/quota-rows.ts';
import { toPreviewConfig, toPreviewValues, type PreviewValues } from '../confirmation/preview-values.ts';

/** Each key is the field's name in the admin API. Drafts store these keys and shapes. */
export interface ApprovalValues {
  modeRules: ModeRuleRow[];
  quotas: QuotaRow[];
  maxAuthAgeSeconds: Duration | null;
  preview: PreviewValues | null;
  confirm: string;
}

const getRemoteTool = (tool?: ToolView) => (tool?.kind === 'ability' ? undefined : tool);

export function toApprovalValues(tool?: ToolView): ApprovalValues {
  const { preview, confirm } = getRemoteTool(tool) ?? {};
  return {
    modeRules: tool?.modeRules?.map(toModeRuleRow) ?? [],
    quotas: tool?.quotas?.map(toQuotaRow) ?? [],
    maxAuthAgeSeconds: tool?.maxAuthAgeSeconds ? toDuration(tool.maxAuthAgeSeconds, 'second') : null,
    preview: preview ? toPreviewValues(preview) : null,
    confirm: confirm ?? '',
  };
}

function parseMaxAuthAge(duration: Duration): number {
  const seconds = Math.round(fromDuration(duration, 'second'));
  if (!(seconds >= 1)) throw createFieldError('maxAuthAgeSeconds', 'Must be at least 1 second');
  return seconds;
}

/** Converts the fields in `changedFields` to the API's shape, where null removes one. Throws a field error. */
export function toApprovalChanges(
  { modeRules, quotas, maxAuthAgeSeconds, preview, confirm }: ApprovalValues,
  changedFields: string[],
  savedTool?: ToolView,
): JsonObject {
  const definition = {
    modeRules: modeRules.length ? modeRules.map(parseModeRule) : null,
    quotas: quotas.length ? quotas.map(parseQuota) : null,
    maxAuthAgeSeconds: maxAuthAgeSeconds && parseMaxAuthAge(maxAuthAgeSeconds),
    preview: preview && toPreviewConfig(preview, getRemoteTool(savedTool)?.preview?.fields),
    confirm: confirm.trim() ? confirm : null,
  };
  return Object.fromEntries(Object.entries(definition).filter(([field]) => changedFields.includes(field)));
}

/** Describes the saved value of `field` for a conflict notice. Undefined if its form value is readable as it is. */
export function describeSavedField(field: string, tool?: ToolView): string | undefined {
  const preview = getRemoteTool(tool)?.preview;
  switch (field) {
    case 'modeRules':
      return tool?.modeRules?.map(describeModeRule).join(' ') ?? '';
    case 'quotas':
      return tool?.quotas?.map(describeQuota).join(' ') ?? '';
    case 'maxAuthAgeSeconds':
      return tool?.maxAuthAgeSeconds ? formatDuration(tool.maxAuthAgeSeconds, 'second') : '';
    case 'preview':
      return preview ? stringifyExact(preview) : '';
    default:
      return undefined;
  }
}
