import { z } from 'zod';
import { OUTCOME_STATES, type CallOutcome } from '../calls.ts';
import { MAX_OMISSIONS } from '../results/omissions.ts';

const Count = z.int().min(0);
/** A fact that an API stated wrongly is dropped, since the call's outcome must still be recorded. */
const toOptionalFact = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);

const Omission = z.object({
  path: z.string(),
  unit: z.enum(['items', 'fields', 'characters']),
  keptCount: Count,
  totalCount: Count,
});

/** `limitOutcome` bounds the lengths. */
export const ResultFactsSchema = z.object({
  httpStatus: toOptionalFact(z.int().min(100).max(999)),
  totalCount: toOptionalFact(Count),
  nextPage: toOptionalFact(
    z.object({ args: z.record(z.string(), z.union([z.string(), z.number()])).optional() }),
  ),
  partialErrors: toOptionalFact(z.array(z.string())),
  isTruncated: toOptionalFact(z.boolean()),
  omissions: toOptionalFact(z.array(Omission).max(MAX_OMISSIONS)),
  remark: toOptionalFact(z.string()),
});

/** An earlier widget sends no `facts`, and writes its status line and truncation notice into `result`. */
export const Outcome = z.object({
  state: z.enum(OUTCOME_STATES),
  result: z.string().optional(),
  facts: ResultFactsSchema.optional(),
}) satisfies z.ZodType<CallOutcome>;
