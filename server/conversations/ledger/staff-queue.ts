// Limits the approval requests that visitors can send to staff.
import type { Transaction } from '../../platform/database/store.ts';
import { addDailyUsage, getUtcDay } from '../../platform/limits/daily-usage.ts';
import { getRemainingShare } from '../../platform/limits/fair-share.ts';
import { isUserRequester, type Requester } from '../../platform/limits/requesters.ts';

/** The maximum calls awaiting staff, per requester and in total. The guests' lower total reserves room for users. */
const QUEUE_LIMITS = {
  guest: { perRequester: 20, total: 1_000 },
  user: { perRequester: 100, total: 5_000 },
};
/** Per requester. Each request notifies staff, even if it is withdrawn at once. */
export const MAX_UNANSWERED_PER_DAY = 200;

function addUnansweredRequests(tx: Transaction, requester: Requester, amount: number) {
  return addDailyUsage(tx, { day: getUtcDay(), resource: 'approvals', requester }, amount);
}

/** Counts one more approval request for `requester`. Returns false, and counts nothing, if it would exceed a limit. */
export async function tryJoinStaffQueue(tx: Transaction, requester: Requester): Promise<boolean> {
  // This also locks the counters, which makes `waitingCounts` exact across conversations and servers.
  const unansweredCounts = await addUnansweredRequests(tx, requester, 1);
  const waitingCounts = await tx.db
    .selectFrom('calls')
    .select(({ fn }) => [
      fn.countAll<number>().as('total'),
      fn.countAll<number>().filterWhere('requester', '=', requester).as('own'),
    ])
    .where('requester', 'is not', null)
    .executeTakeFirstOrThrow();
  const limits = isUserRequester(requester) ? QUEUE_LIMITS.user : QUEUE_LIMITS.guest;
  const hasCapacity =
    unansweredCounts.own <= MAX_UNANSWERED_PER_DAY &&
    waitingCounts.own < limits.perRequester &&
    getRemainingShare(waitingCounts, limits.total) > 0;
  if (!hasCapacity) await addUnansweredRequests(tx, requester, -1);
  return hasCapacity;
}

/** Subtracts a decided request from the daily count of `requester`, which a call from release 0.1.0 lacks. */
export async function recordStaffDecision(tx: Transaction, requester: Requester | undefined): Promise<void> {
  if (requester) await addUnansweredRequests(tx, requester, -1);
}
