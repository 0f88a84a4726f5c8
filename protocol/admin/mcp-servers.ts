import { z } from 'zod';
import { JsonObjectSchema, PermissionSchema } from '../tools/governance.ts';
import { McpAnnotations } from '../tools/mcp.ts';
import { remoteFields, RunsOn } from '../tools/remote.ts';
import { sourceSettingFields } from '../tools/source-settings.ts';
import { createListSchema } from './lists.ts';
import { HttpUrl } from './urls.ts';

export const MCP_SERVER_NAME = /^[\w-]{1,48}$/;

const { runsOn, connection, forwardToken, publicValues } = remoteFields;

/** `PUT /api/mcp-servers/:name`. A change is also applied to its imported tools. */
export const McpServer = z.strictObject({
  /** A path means the site's own origin. */
  url: z.string().trim().min(1).max(4_000),
  runsOn,
  connection,
  forwardToken,
  publicValues,
  ...sourceSettingFields,
  /** The URL for listing the tools, if not `url`. Without it, a path is resolved against the first allowed origin. */
  listUrl: HttpUrl.nullable().default(null),
  /** Used only for listing, when calls use the visitor's credentials and listing needs authentication too. */
  listConnection: connection,
});
export type McpServer = z.infer<typeof McpServer>;

export const McpServerView = McpServer.extend({
  name: z.string(),
  version: z.int(),
  runsOn: RunsOn,
  /** The names in the catalog of the tools that were imported from it. */
  tools: z.array(z.string()),
});
export type McpServerView = z.infer<typeof McpServerView>;

export const McpServerList = createListSchema(McpServerView);

/** A tool as its server offers it now. The text is that server's, and is untrusted. */
export const OfferedTool = z.object({
  name: z.string(),
  title: z.string(),
  description: z.string(),
  inputSchema: JsonObjectSchema,
  annotations: McpAnnotations,
  /** From its output schema. */
  suggestedOutput: remoteFields.suggestedOutput,
  /** Suggested from its annotations. */
  permission: PermissionSchema,
  /** Its name in the catalog, if it was imported. */
  importedAs: z.string().nullable(),
  /** Whether it differs from what was imported. */
  changed: z.boolean(),
  /** Why it can't be imported, if it can't. */
  problem: z.string().nullable(),
});
export type OfferedTool = z.infer<typeof OfferedTool>;

/** `GET /api/mcp-servers/:name/tools`: all of them, fetched now. */
export const OfferedTools = createListSchema(OfferedTool).extend({ warnings: z.array(z.string()) });
export type OfferedTools = z.infer<typeof OfferedTools>;

/** `POST /api/mcp-servers/:name/import`, with the names that the MCP server uses. It also refreshes. */
export const McpImport = z.strictObject({ tools: z.array(z.string()).max(5_000) });

/** What an import or `POST /api/mcp-servers/:name/refresh` did, by names in the catalog. */
export const McpChanges = z.object({
  added: z.array(z.string()),
  /** Disabled until `POST /api/tools/:name/accept`. The tool's `change` holds the new definition. */
  changed: z.array(z.string()),
  /** No longer offered, and now disabled. */
  removed: z.array(z.string()),
  /** Offered again as they were accepted. One that was changed stays disabled. Absent if there are none. */
  restored: z.array(z.string()).optional(),
  warnings: z.array(z.string()),
});
export type McpChanges = z.infer<typeof McpChanges>;

/** `GET /api/mcp-servers/:name/check`: the last refresh, scheduled or requested. */
export const McpCheck = z.object({
  checkedAt: z.string().nullable(),
  /** Why it failed, if it did. */
  error: z.string().nullable(),
  /** Why the list may have been incomplete. */
  warnings: z.array(z.string()),
});
export type McpCheck = z.infer<typeof McpCheck>;

/** With the tool's `version`, a change that arrived after the owner's review is rejected as a conflict. */
export const AcceptChange = z.strictObject({ version: z.int().optional() });
