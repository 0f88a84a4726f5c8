// Converts between `quotas` and the rows of their form.
import { MAX_QUOTA_WINDOW_MINUTES } from '../../../protocol/limits.ts';
import type { Quota } from '../../../protocol/policy.ts';
import { createFieldError } from '../../api/errors.ts';
import { formatDuration, fromDuration, toDuration, type Duration } from '../../forms/duration.ts';
import { describeQuota } from '../availability/describe-call-policy.ts';

/** Each key is the field's name in the admin API. Drafts store these keys. */
export interface QuotaRow extends Pick<Quota, 'scope' | 'onExceeded'> {
  windowMinutes: Duration;
  /** Null counts calls. */
  sumArgument: string | null;
  max: string;
}

export const toQuotaRow = ({ scope, windowMinutes, sumArgument, max, onExceeded }: Quota): QuotaRow => ({
  scope,
  windowMinutes: toDuration(windowMinutes, 'minute'),
  sumArgument: sumArgument ?? null,
  max: String(max),
  onExceeded,
});

const toQuota = ({ scope, windowMinutes, sumArgument, max, onExceeded }: QuotaRow): Quota => ({
  scope,
  windowMinutes: fromDuration(windowMinutes, 'minute'),
  ...(sumArgument !== null && { sumArgument }),
  max: Number(max),
  onExceeded,
});

function findQuotaProblem(row: QuotaRow): { field: keyof QuotaRow; message: string } | undefined {
  const { windowMinutes } = toQuota(row);
  if (row.sumArgument === '') return { field: 'sumArgument', message: 'Must be set' };
  // `Number` would read an empty field as 0, which is a valid limit.
  if (!row.max) return { field: 'max', message: 'Must be set' };
  if (windowMinutes > 0 && windowMinutes <= MAX_QUOTA_WINDOW_MINUTES) return undefined;
  // The server would state the maximum in minutes, whatever the row's unit.
  const maxWindow = formatDuration(MAX_QUOTA_WINDOW_MINUTES, 'minute');
  return { field: 'windowMinutes', message: `Must be more than 0, and at most ${maxWindow}` };
}

/** Throws a field error for a row that is incomplete. */
export function parseQuota(row: QuotaRow, index: number): Quota {
  const problem = findQuotaProblem(row);
  if (problem) throw createFieldError(`quotas[${index}].${problem.field}`, problem.message);
  return toQuota(row);
}

export const describeQuotaRow = (row: QuotaRow): string =>
  findQuotaProblem(row) ? 'This quota is not complete yet.' : describeQuota(toQuota(row));
