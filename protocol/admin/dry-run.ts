import { z } from 'zod';

export const DryRunQuery = z.object({
  dryRun: z
    .stringbool()
    .optional()
    .describe('Checks the change and counts `cancelledCalls`, without saving.'),
});

/** For the routes that save a tool or an MCP server. */
export const SaveQuery = DryRunQuery.extend({
  moveCredential: z
    .stringbool()
    .optional()
    .describe('Moves the first credential in the headers or the query into a new connection.'),
});

export const DryRunResult = z.object({
  dryRun: z.literal(true),
  /** The waiting calls that the change would cancel or deny. */
  cancelledCalls: z.int(),
});
export type DryRunResult = z.infer<typeof DryRunResult>;

/** The reply of a route that takes `DryRunQuery`. */
export const withDryRunResult = <Reply extends z.ZodType>(
  reply: Reply,
): z.ZodUnion<[Reply, typeof DryRunResult]> => z.union([reply, DryRunResult]);

/** The reply of a DELETE that takes `DryRunQuery`: empty, unless it is a dry run. */
export const DeleteResult = DryRunResult.partial();
