import type { JSX } from 'preact';
import type { OperationPreview } from '../../../protocol/admin/openapi.ts';
import { getSideEffect } from '../../../protocol/policy.ts';
import { getToolLabel } from '../../../protocol/tools/names.ts';
import type { ChecklistItem } from '../../forms/checklist.tsx';
import { Badge } from '../../ui/badge.tsx';
import { SideEffectBadge } from '../tools/cells.tsx';
import { describeConcern, OFF_REASON_LABELS } from './off-reasons.ts';

const UNTAGGED_GROUP = 'No tag';

function getWarning({ status, offReason, concern, keptOrigin }: OperationPreview): string | undefined {
  const concernText = concern && describeConcern(concern);
  if (status !== 'added' && offReason) return `Will be switched off: ${OFF_REASON_LABELS[offReason]}`;
  if (keptOrigin) return `Stays on ${keptOrigin}. To move it, change its URL in the editor.`;
  return concernText && `${status === 'added' ? 'Starts off' : 'Keeps its switch'}: ${concernText}`;
}

/** A reason that follows from the method or the connection applies to many rows, so it is not a warning. */
function getDescription({ name, tags, status, offReason, concern }: OperationPreview): string {
  const reasons =
    status === 'added' && offReason && !concern ? [`Starts off: ${OFF_REASON_LABELS[offReason]}`] : [];
  return [name, ...tags.slice(1), ...reasons].join(' · ');
}

function StatusBadge({ status }: Pick<OperationPreview, 'status'>): JSX.Element | null {
  if (status === 'added') return null;
  return status === 'changed' ? <Badge tone="accent">Changed</Badge> : <Badge tone="good">Imported</Badge>;
}

function toChecklistItem(preview: OperationPreview, isSelected: boolean): ChecklistItem {
  const isDeleted = preview.status !== 'added' && !isSelected;
  return {
    id: preview.operation,
    title: getToolLabel(preview),
    description: getDescription(preview),
    warning: getWarning(preview),
    group: preview.tags[0] ?? UNTAGGED_GROUP,
    badges: (
      <>
        {isDeleted ? <Badge tone="danger">Will be deleted</Badge> : <StatusBadge status={preview.status} />}
        {!preview.enabled && !isDeleted && <Badge>Off</Badge>}
        <SideEffectBadge sideEffect={getSideEffect(preview.permission)} />
      </>
    ),
  };
}

/** Sorts by first tag, with the untagged last, and keeps the document's order within a tag. */
export const sortOperations = (operations: OperationPreview[]): OperationPreview[] =>
  operations.toSorted(({ tags: [left] }, { tags: [right] }) =>
    left && right ? left.localeCompare(right, 'en') : Number(!left) - Number(!right),
  );

export const toChecklistItems = (
  operations: OperationPreview[],
  selectedKeys: ReadonlySet<string>,
): ChecklistItem[] =>
  operations.map((preview) => toChecklistItem(preview, selectedKeys.has(preview.operation)));
