import type { JSX } from 'preact';
import type { BulkChange, ToolList } from '../../../protocol/admin/tools.ts';
import { getBulkActionPatch } from '../../../protocol/admin/bulk-actions.ts';
import { api } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { requestConfirmation } from '../../ui/confirmation.tsx';
import { formatCount, formatNumber } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { showToast } from '../../ui/toasts.tsx';
import { countCancelledCalls, describeCancellation } from './cancelled-calls.ts';
import { UnrestrictedCredentialWarning } from './credential-warning.tsx';
import { listPolicyNotes } from './policy-summary.ts';

type BulkAction = BulkChange['action'];

const BULK_ACTIONS: Record<
  BulkAction,
  { buttonLabel: string; verb: string; note?: string; rulesNote?: string }
> = {
  enable: { buttonLabel: 'Enable all', verb: 'Enable' },
  disable: { buttonLabel: 'Disable all', verb: 'Disable' },
  require_confirmation: {
    buttonLabel: 'Require confirmation for all',
    verb: 'Require confirmation for',
    note: 'No tool is enabled by this.',
    rulesNote: 'A mode rule that runs a call automatically will ask the visitor instead.',
  },
  remove_confirmation: {
    buttonLabel: 'Remove confirmation from all',
    verb: 'Remove confirmation from',
    note: 'They will run without asking the visitor.',
    rulesNote: 'Mode rules, quotas and sign-in requirements stay, and may still ask.',
  },
};

const conjugateBe = (count: number) => (count === 1 ? 'is' : 'are');

async function applyBulkAction(
  action: BulkAction,
  { items, total }: ToolList,
  reload: () => Promise<void>,
): Promise<void> {
  const { verb, note, rulesNote } = BULK_ACTIONS[action];
  const affectedTools = items.filter((tool) => getBulkActionPatch(action, tool));
  const lockedCount = action.endsWith('confirmation')
    ? items.filter(
        (tool) => ['staff', 'never'].includes(tool.effectiveMode) && !getBulkActionPatch(action, tool),
      ).length
    : 0;
  const unchangedCount = items.length - affectedTools.length - lockedCount;
  const unloadedCount = total - items.length;
  const change = { action, names: affectedTools.map(({ name }) => name) };
  const cancelledCount =
    action === 'disable' && affectedTools.length ? await countCancelledCalls('post', '/bulk', change) : 0;

  const isConfirmed = await requestConfirmation({
    title: affectedTools.length
      ? `${verb} ${formatCount(affectedTools.length, 'tool')}?`
      : 'Nothing to change',
    confirmLabel: affectedTools.length ? `Change ${formatCount(affectedTools.length, 'tool')}` : undefined,
    isDanger: action === 'remove_confirmation' || cancelledCount > 0,
    body: (
      <>
        <p>
          This changes {formatNumber(affectedTools.length)} of the {formatCount(items.length, 'loaded row')}.{' '}
          {affectedTools.length > 0 && note}
          {unchangedCount > 0 &&
            ` ${formatNumber(unchangedCount)} already ${unchangedCount === 1 ? 'matches' : 'match'} and ${conjugateBe(unchangedCount)} left alone.`}
          {lockedCount > 0 &&
            ` ${formatNumber(lockedCount)} set to “Staff approve” or “Never” ${conjugateBe(lockedCount)} left alone.`}
        </p>
        {rulesNote && affectedTools.some((tool) => listPolicyNotes(tool).length) && (
          <Notice>{rulesNote}</Notice>
        )}
        {unloadedCount > 0 && (
          <Notice>
            Only the rows loaded on this page are affected. {formatCount(unloadedCount, 'more tool')}{' '}
            {conjugateBe(unloadedCount)} not loaded and will not change.
          </Notice>
        )}
        {cancelledCount > 0 && <Notice tone="warning">{describeCancellation(cancelledCount)}</Notice>}
        {action === 'enable' && <UnrestrictedCredentialWarning tools={affectedTools} />}
      </>
    ),
  });
  if (!isConfirmed) return;
  const { changed } = await api.post<{ changed: string[] }>('/bulk', change);
  await reload();
  showToast(`Changed ${formatCount(changed.length, 'tool')}.`);
}

export const BulkActionBar = ({ page, reload }: { page: ToolList; reload(): Promise<void> }): JSX.Element => (
  <div class="bulk" role="group" aria-labelledby="bulk">
    <span id="bulk">Apply to all</span>
    {Object.entries(BULK_ACTIONS).map(([action, { buttonLabel }]) => (
      <Button variant="quiet" onClick={() => applyBulkAction(action as BulkAction, page, reload)}>
        {buttonLabel}
      </Button>
    ))}
  </div>
);
