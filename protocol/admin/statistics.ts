import { z } from 'zod';
import { CALL_STATES } from '../calls.ts';

export const StatisticsQuery = z.object({ days: z.coerce.number().int().min(1).max(366).default(30) });

const PendingApprovals = z.object({ awaitingStaff: z.int() });

/** Includes `killSwitch` and `paused`, because an approver can't read the settings. */
export const Backlog = PendingApprovals.extend({ killSwitch: z.boolean(), paused: z.boolean() });
export type Backlog = z.infer<typeof Backlog>;

export const Statistics = PendingApprovals.extend({
  /** Every UTC day of the period, oldest first and ending today. */
  days: z.array(
    z.object({
      day: z.string(),
      /** The calls proposed that day, by the state that they are in now. */
      calls: z.record(z.enum(CALL_STATES), z.int()),
      inputTokens: z.int(),
      outputTokens: z.int(),
    }),
  ),
});
export type Statistics = z.infer<typeof Statistics>;
