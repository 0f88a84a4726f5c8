import type { JSX } from 'preact';
import type { OperationPreview } from '../../../protocol/admin/openapi.ts';
import { formatCount, formatNumber } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { OFF_REASON_LABELS } from './off-reasons.ts';
import type { ImportChanges } from './selection-plan.ts';

const CHANGE_LABELS = {
  added: 'added',
  changed: 'changed',
  removed: 'deleted',
  switchedOff: 'switched off for you to look at',
  kept: 'with an edit or a URL that is kept instead of the document’s',
} satisfies Record<keyof ImportChanges, string>;

const CHANGE_KINDS = Object.keys(CHANGE_LABELS) as (keyof ImportChanges)[];

/** Formats "3 added, 1 deleted". */
export function summarizeChanges({ added, changed, removed, switchedOff }: ImportChanges): string {
  const counts = Object.entries({ added, changed, deleted: removed, 'switched off': switchedOff }).flatMap(
    ([label, names]) => (names.length ? `${formatNumber(names.length)} ${label}` : []),
  );
  return counts.join(', ') || 'No change';
}

/** Counts each kind of change, and names its tools. The lists of deleted and disabled tools start open. */
export const ChangeLists = ({ changes }: { changes: ImportChanges }): JSX.Element => (
  <>
    {CHANGE_KINDS.filter((kind) => changes[kind].length).map((kind) => (
      <details key={kind} class={`change-list ${kind}`} open={kind === 'removed' || kind === 'switchedOff'}>
        <summary>
          {formatCount(changes[kind].length, 'tool')} {CHANGE_LABELS[kind]}
        </summary>
        <code tabIndex={0}>{changes[kind].join(', ')}</code>
      </details>
    ))}
  </>
);

/** @param props.operations The selected operations. */
export function PlannedChanges({
  changes,
  operations,
}: {
  changes: ImportChanges;
  operations: OperationPreview[];
}): JSX.Element {
  const reasons = operations.flatMap(({ status, offReason }) => (status === 'added' && offReason) || []);
  const keptOrigins = operations.flatMap(({ keptOrigin }) => keptOrigin ?? []);
  return (
    <section class="inset" aria-label="What the import will do">
      <h3>What the import will do</h3>
      {CHANGE_KINDS.every((kind) => !changes[kind].length) && <p>No tool changes.</p>}
      <ChangeLists changes={changes} />
      {[...Map.groupBy(keptOrigins, (origin) => origin)].map(([origin, { length }]) => (
        <Notice key={origin} tone="warning">
          {formatCount(length, 'tool')} will still call {origin}.
        </Notice>
      ))}
      {reasons.length > 0 && (
        <div>
          {formatNumber(reasons.length)} of the added tools {reasons.length === 1 ? 'starts' : 'start'} off:
          <ul class="reason-counts">
            {[...Map.groupBy(reasons, (reason) => reason)].map(([reason, { length }]) => (
              <li key={reason}>
                {OFF_REASON_LABELS[reason]} <span>{formatNumber(length)}</span>
              </li>
            ))}
          </ul>
        </div>
      )}
    </section>
  );
}
