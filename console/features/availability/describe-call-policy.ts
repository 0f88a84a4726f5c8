import type { Mode, ModeRule, Quota } from '../../../protocol/policy.ts';
import { formatDuration } from '../../forms/duration.ts';
import { formatCount } from '../../ui/format.ts';
import { describeCondition } from './describe-rule.ts';

/** Each completes a sentence such as "If amount is less than 50, …". */
export const MODE_CLAUSES: Record<Mode, string> = {
  auto: 'it runs automatically',
  visitor: 'the visitor confirms',
  staff: 'staff approve',
  never: 'it is denied',
};

export const EXCEEDED_CLAUSES: Record<Quota['onExceeded'], string> = {
  staff: MODE_CLAUSES.staff,
  deny: MODE_CLAUSES.never,
};

export const describeModeRule = ({ when, mode }: ModeRule): string =>
  `If ${describeCondition(when)}, ${MODE_CLAUSES[mode]}.`;

export function describeQuota({ scope, windowMinutes, sumArgument, max, onExceeded }: Quota): string {
  const subject = scope === 'user' ? 'For each user' : 'For everyone together';
  const limit = sumArgument
    ? `${sumArgument} may total ${max.toLocaleString('en', { maximumFractionDigits: 20 })}`
    : `up to ${formatCount(max, 'call')}`;
  return `${subject}, ${limit} in ${formatDuration(windowMinutes, 'minute')}. Beyond that, ${EXCEEDED_CLAUSES[onExceeded]}.`;
}
