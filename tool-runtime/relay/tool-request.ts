// A call with its templates filled in. The server sends it, or passes it to the worker, which parses it.
import * as z from 'zod/mini';

const Headers = z.record(z.string(), z.string());
const Paths = z.array(z.string());
const commonFields = { output: Paths, errorOutput: z.optional(Paths), timeoutMs: z.number() };

/** An argument that could select another page, and its position in the URL. */
const ArgumentSlot = z.object({
  name: z.string(),
  queryField: z.optional(z.string()),
  /** The index of the path segment that the argument fills. */
  pathIndex: z.optional(z.number()),
  isNumber: z.optional(z.boolean()),
  /** The value in this call, or else the schema's default. */
  value: z.optional(z.string()),
  isZeroBased: z.optional(z.boolean()),
});
export type ArgumentSlot = z.infer<typeof ArgumentSlot>;

const HttpRequest = z.object({
  method: z.string(),
  url: z.string(),
  headers: Headers,
  body: z.optional(z.string()),
});
export type HttpRequest = z.infer<typeof HttpRequest>;

const HttpToolRequest = z.object({
  kind: z.literal('http'),
  ...commonFields,
  request: HttpRequest,
  argumentSlots: z.optional(z.array(ArgumentSlot)),
  isGraphQl: z.optional(z.boolean()),
  retries: z.number(),
  idempotent: z.boolean(),
});
export type HttpToolRequest = z.infer<typeof HttpToolRequest>;

const McpToolRequest = z.object({
  kind: z.literal('mcp'),
  ...commonFields,
  url: z.string(),
  headers: Headers,
  name: z.string(),
  args: z.record(z.string(), z.unknown()),
  inputSchema: z.record(z.string(), z.unknown()),
  readOnly: z.boolean(),
  /** The session pool key: only calls with the same value may share an MCP session. */
  session: z.string(),
});
export type McpToolRequest = z.infer<typeof McpToolRequest>;

export const ToolRequest = z.union([HttpToolRequest, McpToolRequest]);
export type ToolRequest = z.infer<typeof ToolRequest>;

/** What the worker receives for a browser-run call. It sends `token` as a bearer token, and masks it in the result. */
export const BrowserRequest = z.object({ work: ToolRequest, token: z.optional(z.string()) });
export type BrowserRequest = z.infer<typeof BrowserRequest>;
