// The tools of the fault run that have mode rules and quotas, and the invariants of those.
import type { Call } from '../../server/conversations/calls/call.ts';
import type { FaultEnvironment } from './environment.ts';

export const LIMITED_TOOLS = ['page_limited', 'server_limited'];
export const AMOUNTS = [10, 10, 20, 30, 30, 30, 40, 60];

const MIN_CONFIRMED_AMOUNT = 25;
const MIN_APPROVED_AMOUNT = 50;
/** Short, so that the quotas fill and empty throughout the run. */
const WINDOW_MS = 3_000;

export const ARGUMENT_POLICY = {
  mode: 'staff',
  modeRules: [
    { when: { arg: 'amount', op: 'lt', value: MIN_CONFIRMED_AMOUNT }, mode: 'auto' },
    { when: { arg: 'amount', op: 'lt', value: MIN_APPROVED_AMOUNT }, mode: 'visitor' },
  ],
  quotas: [
    {
      scope: 'global',
      windowMinutes: WINDOW_MS / 60_000,
      sumArgument: 'amount',
      max: 80,
      onExceeded: 'staff',
    },
    { scope: 'global', windowMinutes: WINDOW_MS / 60_000, max: 4, onExceeded: 'deny' },
  ],
};

/**
 * Checks the amounts that the targets received against the mode rules and the quotas.
 * @param calls The calls of the database between two restores, since a restore loses later calls from the quotas too.
 */
export function checkArgumentPolicy({ runs, answers }: FaultEnvironment['record'], calls: Call[]): string[] {
  const runByMark = new Map(runs.map((run) => [run.mark, run]));
  const violations: string[] = [];
  for (const toolName of LIMITED_TOOLS) {
    const executions = calls.flatMap((call) => {
      const { mark, amount: recordedAmount } = JSON.parse(call.argsJson);
      const start = call.transitions.find(({ state }) => state === 'running');
      const amount = runByMark.get(mark)?.amount;
      if (call.toolName !== toolName || !start || amount === undefined) return [];
      return { mark, amount, recordedAmount, answer: answers.get(mark), startedAt: Date.parse(start.at) };
    });
    for (const { mark, amount, recordedAmount, answer, startedAt } of executions) {
      if (amount !== recordedAmount) violations.push(`Ran with other arguments than recorded: ${mark}`);
      const maxAmount = { approve: Infinity, confirm: MIN_APPROVED_AMOUNT }[answer] ?? MIN_CONFIRMED_AMOUNT;
      if (amount >= maxAmount || answer === 'reject') violations.push(`Ran against a mode rule: ${mark}`);
      const window = executions.filter(
        (other) => other.startedAt <= startedAt && other.startedAt > startedAt - WINDOW_MS,
      );
      for (const { sumArgument, max, onExceeded } of ARGUMENT_POLICY.quotas) {
        const total = window
          .filter((other) => onExceeded === 'deny' || other.answer !== 'approve')
          .reduce((sum, other) => sum + (sumArgument ? other.amount : 1), 0);
        if (total > max) violations.push(`Passed a quota, with ${total} of ${max}: ${mark}`);
      }
    }
  }
  return violations;
}

/** Counts the cases that a run must contain for `checkArgumentPolicy` to be meaningful. */
export const countArgumentPolicyCases = (calls: Call[]) => ({
  edited: calls.filter(({ proposedArgsJson }) => proposedArgsJson).length,
  sentToStaffByQuota: calls.filter(({ staffApproval }) => staffApproval?.isOverQuota).length,
  deniedByQuota: calls.filter(({ reason }) => reason === 'over_quota').length,
});
