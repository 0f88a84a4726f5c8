import { z } from 'zod';
import { MAX_DESCRIPTION_LENGTH } from '../limits.ts';
import { JsonObjectSchema } from './governance.ts';
import { remoteFields } from './remote.ts';

/** The hints that an MCP server gives about a tool's behaviour. */
export const McpAnnotations = z
  .strictObject({
    readOnlyHint: z.boolean(),
    destructiveHint: z.boolean(),
    idempotentHint: z.boolean(),
    openWorldHint: z.boolean(),
  })
  .partial();
export type McpAnnotations = z.infer<typeof McpAnnotations>;

/** The tool's `enabled` before its server changed or removed it. */
const wasEnabled = z.boolean().default(true);

const definitionFields = {
  description: z.string().max(MAX_DESCRIPTION_LENGTH),
  inputSchema: JsonObjectSchema,
  /** Absent until the first check of a tool that release 0.1.0 imported. */
  annotations: McpAnnotations.optional(),
};

export const McpTool = z.strictObject({
  kind: z.literal('mcp'),
  ...remoteFields,
  ...definitionFields,
  url: z.string().min(1).max(4_000),
  /** The tool's name on its own server. */
  remoteName: z.string().min(1),
  /** The server's current definition, if it differs. The tool stays disabled until the owner accepts it. */
  change: z
    .strictObject({
      ...definitionFields,
      wasEnabled,
      /** Why the change can't be accepted. */
      problem: z.string().optional(),
    })
    .nullable()
    .default(null),
  /** Present while the server does not list the tool, which stays disabled meanwhile. */
  removed: z.strictObject({ wasEnabled }).optional(),
  /** A change disabled the tool, and the server has since withdrawn it. Only the owner enables the tool again. */
  wasChanged: z.literal(true).optional(),
});
export type McpTool = z.infer<typeof McpTool>;
