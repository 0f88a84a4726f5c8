import { z } from 'zod';
import { QuotaSchema } from '../tools/argument-policy.ts';

/** A quota that a call would exceed, as it stood when the call was judged. Only staff see it. */
export const ExceededQuota = QuotaSchema.extend({
  /** The total in the window without this call, as an exact decimal. */
  used: z.string(),
  /** The call's `sumArgument` is missing, negative or not a number, which exceeds the quota at any total. */
  hasInvalidValue: z.boolean(),
});
export type ExceededQuota = z.infer<typeof ExceededQuota>;
