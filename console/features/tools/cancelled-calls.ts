// A catalog change can cancel calls that wait for a visitor or for staff. A dry run counts them before it is sent.
import type { DryRunResult } from '../../../protocol/admin/dry-run.ts';
import { api } from '../../api/client.ts';
import { withQuery } from '../../api/paths.ts';
import { confirmAndDelete, type DeletionOptions } from '../../ui/confirm-and-delete.ts';
import { requestConfirmation } from '../../ui/confirmation.tsx';
import { formatCount } from '../../ui/format.ts';

type WriteMethod = 'put' | 'patch' | 'post' | 'delete';

export async function countCancelledCalls(
  method: WriteMethod,
  path: string,
  body?: unknown,
): Promise<number> {
  return (await api[method]<DryRunResult>(withQuery(path, { dryRun: true }), body)).cancelledCalls;
}

export const describeCancellation = (callCount: number): string =>
  `${formatCount(callCount, 'call')} that ${callCount === 1 ? 'is' : 'are'} waiting for approval or confirmation will be cancelled.`;

/** Requests a confirmation if `callCount` is above 0, and throws if the owner declines. */
export async function confirmCancellation(callCount: number): Promise<void> {
  if (!callCount) return;
  const isConfirmed = await requestConfirmation({
    title: `This change cancels ${formatCount(callCount, 'waiting call')}`,
    body: 'A call that waits for approval or confirmation can’t run after this change. Its visitor will have to ask again.',
    confirmLabel: 'Save anyway',
    isDanger: true,
  });
  if (!isConfirmed) throw new Error('Not saved. No call was cancelled.');
}

/** Sends a write request, after the owner has confirmed any calls that it cancels. */
export async function saveWithCancellationWarning<Reply>(
  method: Exclude<WriteMethod, 'delete'>,
  path: string,
  body: unknown,
): Promise<Reply> {
  await confirmCancellation(await countCancelledCalls(method, path, body));
  return api[method]<Reply>(path, body);
}

/** Like `confirmAndDelete`, with the number of cancelled calls in the confirmation. */
export async function deleteWithCancellationWarning(options: DeletionOptions): Promise<boolean> {
  const callCount = await countCancelledCalls('delete', options.path);
  return confirmAndDelete(
    callCount
      ? { ...options, consequence: `${options.consequence} ${describeCancellation(callCount)}` }
      : options,
  );
}
