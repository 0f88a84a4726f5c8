import { z } from 'zod';
import { MAX_MODE_RULES, MAX_QUOTA_WINDOW_MINUTES, MAX_QUOTAS } from '../limits.ts';
import { MODES, type ModeRule, type Quota } from '../policy.ts';
import { ArgumentRuleSchema } from './rule.ts';

const ModeRuleSchema = z.strictObject({
  when: ArgumentRuleSchema,
  mode: z.enum(MODES),
}) satisfies z.ZodType<ModeRule>;

export const QuotaSchema = z.strictObject({
  scope: z.enum(['user', 'global']),
  windowMinutes: z.number().positive().max(MAX_QUOTA_WINDOW_MINUTES),
  sumArgument: z.string().min(1).max(200).nullish(),
  max: z.number().min(0),
  onExceeded: z.enum(['staff', 'deny']).default('deny'),
}) satisfies z.ZodType<Quota>;

/** The fields that decide who approves one call. A PATCH removes one with null. */
export const argumentPolicyFields = {
  modeRules: z.array(ModeRuleSchema).max(MAX_MODE_RULES).nullish(),
  quotas: z.array(QuotaSchema).max(MAX_QUOTAS).nullish(),
  maxAuthAgeSeconds: z.int().min(1).nullish(),
};
