import { z } from 'zod';
import { MODES } from '../policy.ts';
import { AbilityTool } from '../tools/ability.ts';
import { JsonObjectSchema, PermissionSchema } from '../tools/governance.ts';
import { HttpTool } from '../tools/http.ts';
import { McpTool } from '../tools/mcp.ts';
import { ListQuery, createListSchema } from './lists.ts';
import { SourceSettings } from '../tools/source-settings.ts';

const SideEffect = z.enum(['read', 'write', 'destructive']);

/** What a tool gets from its import or MCP server. `boundArguments` is keyed by the tool's own argument names. */
export const InheritedSettings = SourceSettings.extend({
  source: z.string(),
  /** The arguments that a caller can't give: those that are bound, or that only filled a replaced header. */
  omittedArguments: z.array(z.string()),
  /** The paths of the arguments that a caller does give, and that are named like a bound one. */
  similarArguments: z.array(z.string()),
});
export type InheritedSettings = z.infer<typeof InheritedSettings>;

export const SimilarArgumentsQuery = z.object({
  kind: z.enum(['http', 'mcp']).optional(),
  source: z.string().optional(),
});
export type SimilarArgumentsQuery = z.infer<typeof SimilarArgumentsQuery>;

export const ToolWithSimilarArguments = InheritedSettings.pick({
  source: true,
  similarArguments: true,
}).extend({
  name: z.string(),
  title: z.string(),
});
export type ToolWithSimilarArguments = z.infer<typeof ToolWithSimilarArguments>;

export const SimilarArgumentsList = z.object({ items: z.array(ToolWithSimilarArguments) });

/** Computed by the server. A PUT or PATCH may include them: `version` detects a stale save, and the rest are ignored. */
const derivedFields = {
  name: z.string(),
  /** 0 for a discovered ability that has no record. */
  version: z.int(),
  effectiveMode: z.enum(MODES),
  sideEffect: SideEffect,
  needsUser: z.boolean(),
  /** The NAME of each `{{user.claims.NAME}}` in the request. */
  requiredClaims: z.array(z.string()),
  /** Absent if the tool's source has no rule, headers or bound arguments. Credentials are masked. */
  inherited: InheritedSettings.optional(),
  /** The parameters that the request never sends. They are not offered, and they block a save. */
  unusedParameters: z.array(z.string()),
  /** The fields that hold a credential outside a connection. Its value is masked. */
  credentialFields: z.array(z.string()),
  /** A page's latest declaration of the ability. It is untrusted text. */
  seen: z
    .object({
      at: z.string(),
      url: z.string(),
      title: z.string(),
      description: z.string(),
      permission: PermissionSchema.nullable(),
      confirm: z.boolean(),
    })
    .nullable(),
};

export const omitDerivedFields = (body: Record<string, unknown>): Record<string, unknown> =>
  Object.fromEntries(Object.entries(body).filter(([key]) => !Object.hasOwn(derivedFields, key)));

export const ToolView = z.discriminatedUnion('kind', [
  AbilityTool.extend(derivedFields),
  HttpTool.extend(derivedFields),
  McpTool.extend(derivedFields),
]);
export type ToolView = z.infer<typeof ToolView>;

export const ToolQuery = ListQuery.extend({
  /** Every word must be in the name, title, description or source. */
  q: z.string().max(200).optional(),
  /** `capability` is HTTP and MCP together. */
  kind: z.enum(['ability', 'http', 'mcp', 'capability']).optional(),
  source: z.string().optional(),
  sideEffect: SideEffect.optional(),
  mode: z.enum(MODES).optional(),
  enabled: z.stringbool().optional(),
  /** Leaves out `inputSchema` and the request's headers, query and body, which can be large. */
  brief: z.stringbool().optional(),
});

export const ToolList = createListSchema(ToolView).extend({ total: z.int(), sources: z.array(z.string()) });
export type ToolList = z.infer<typeof ToolList>;

export const BulkChange = z.strictObject({
  names: z.array(z.string()).min(1).max(10_000),
  action: z.enum(['enable', 'disable', 'require_confirmation', 'remove_confirmation']),
});
export type BulkChange = z.infer<typeof BulkChange>;
export const BulkResult = z.object({ changed: z.array(z.string()) });

export const ExplainRequest = z.strictObject({
  /** Null for a guest. */
  claims: JsonObjectSchema.nullable().default(null),
  context: JsonObjectSchema.default({}),
  /** The arguments of a call. Without them, the quotas and the mode rules that read an argument are skipped. */
  args: JsonObjectSchema.nullish(),
  /** Limits the reply to the tool of this name. */
  tool: z.string().optional(),
});

export const Explanation = z.object({
  name: z.string(),
  title: z.string(),
  kind: z.enum(['ability', 'http', 'mcp']),
  /** With `never`, the tool is offered, and this call of it is denied. */
  decision: z.enum(['hidden', ...MODES]),
  reason: z.string(),
  message: z.string(),
  /** The import or MCP server whose rule hides the tool, if one does. */
  ruleSource: z.string().optional(),
  /** The index in `modeRules` of the rule that set the mode. */
  ruleIndex: z.int().nullable(),
  /** Whether the tool is offered, and has a mode rule that reads an argument. */
  dependsOnArguments: z.boolean(),
});
export type Explanation = z.infer<typeof Explanation>;
