import { z } from 'zod';
import type { ErrorDetail } from '../errors.ts';
import { PermissionSchema } from '../tools/governance.ts';
import { remoteFields, RunsOn } from '../tools/remote.ts';
import { sourceSettingFields } from '../tools/source-settings.ts';
import { PlainUrl } from './urls.ts';

export const ApiName = z
  .string()
  .regex(/^[a-z\d][\w .-]{0,63}$/i, 'Must have up to 64 letters, digits, spaces, _, - and .');

const BaseUrl = z
  .string()
  .trim()
  .max(2_000)
  .regex(
    /^(https?:\/\/[^\s/?#@{}]+(\/[^\s?#{}]*)?|\/(?!\/)[^\s?#{}]*)$/i,
    'Must be a URL such as https://api.example.com/v1, or a path such as /api for the site’s own origin',
  );

const OperationSelectors = z.array(z.string()).max(20_000);

/** An omitted option keeps its value from the last import under this name. Null clears it. */
export const OpenApiImport = z.strictObject({
  name: ApiName,
  /** JSON or YAML. With neither this nor `url`, the URL of the last import is read again. */
  document: z.string().optional(),
  url: PlainUrl.optional(),
  baseUrl: BaseUrl.nullable().optional(),
  connection: z.string().min(1).nullable().optional(),
  runsOn: RunsOn.nullable().optional(),
  forwardToken: z.boolean().optional(),
  ...sourceSettingFields,
  publicValues: remoteFields.publicValues,
  /** Each is `GET /orders/{id}`, an operationId or a tool's name. Tools that it does not name stay as they are. */
  operations: OperationSelectors.optional(),
  /** Operations to leave out, in the same forms. The tool of one that was imported before is deleted. */
  exclude: OperationSelectors.optional(),
  /** Rejects a `name` that is taken with a 409, instead of importing again. */
  createOnly: z.boolean().optional(),
  dryRun: z.boolean().default(false),
});
export type OpenApiImport = z.infer<typeof OpenApiImport>;

/** Changes an import's options without its document. Only the document can replace a cleared `baseUrl`. */
export const ImportOptionsPatch = OpenApiImport.omit({
  name: true,
  document: true,
  url: true,
  operations: true,
  exclude: true,
  createOnly: true,
  dryRun: true,
}).extend({ baseUrl: BaseUrl.optional() });
export type ImportOptionsPatch = z.infer<typeof ImportOptionsPatch>;

export const ConcernKind = z.enum(['secrets', 'administration', 'deprecated']);
export type ConcernKind = z.infer<typeof ConcernKind>;

/** Why an operation should not be offered to visitors until the owner has decided so. */
export const Concern = z.strictObject({
  kind: ConcernKind,
  /** The word or field that was matched, and where. A deprecated operation has none. */
  evidence: z.strictObject({ in: z.enum(['path', 'name', 'reply']), text: z.string() }).optional(),
});
export type Concern = z.infer<typeof Concern>;

/** Why an import creates or leaves a tool disabled. */
export const OffReason = z.enum([
  // A new tool.
  ...ConcernKind.options,
  'delete_method',
  'deleted_before',
  // A new tool, or an existing one that gets another connection or its import's first inline credential.
  'connection',
  // An existing tool.
  'method_changed',
  'origin_changed',
  'argument_missing',
]);
export type OffReason = z.infer<typeof OffReason>;

export const OperationPreview = z.object({
  /** Such as `GET /orders/{id}`. */
  operation: z.string(),
  name: z.string(),
  title: z.string(),
  tags: z.array(z.string()),
  permission: PermissionSchema,
  enabled: z.boolean(),
  /** Set if this import creates the tool disabled, or disables it. */
  offReason: OffReason.optional(),
  /** Also set for an existing tool, which keeps its switch. */
  concern: Concern.optional(),
  /** The parameters that carry the credential, and so are not arguments. */
  credentialParameters: z.array(z.string()).optional(),
  /** The origin that the tool keeps, if that is not the operation's. `/` is the site's own. */
  keptOrigin: z.string().optional(),
  status: z.enum(['added', 'changed', 'unchanged']),
  /** The read that shows the record when a call is confirmed. */
  previewTool: z.string().optional(),
  /** The characters that the tool adds to a model request, as written, while it is enabled. */
  promptLength: z.int().optional(),
});
export type OperationPreview = z.infer<typeof OperationPreview>;

/** The tools of a model request, apart from the operations of a dry run. No page's abilities are counted. */
export const PromptCost = z.object({
  /** `limits.toolCharacters`. */
  maxLength: z.int(),
  /** The number of the site's tools that one request can have. */
  maxToolCount: z.int(),
  /** The characters of the built-in tools and of the catalog's other enabled tools. */
  baseLength: z.int(),
  /** The number of the catalog's other enabled tools. */
  baseToolCount: z.int(),
});
export type PromptCost = z.infer<typeof PromptCost>;

export const ImportResult = z.object({
  title: z.string(),
  /** Where the requests go. */
  baseUrl: z.string(),
  added: z.array(z.string()),
  changed: z.array(z.string()),
  removed: z.array(z.string()),
  skipped: z.array(z.object({ operation: z.string(), reason: z.string() })),
  /** Enabled tools that this import disables, for the owner to review. */
  switchedOff: z.array(z.string()),
  /** Tools in which the owner and the document both changed a field. The owner's value is kept. */
  kept: z.array(z.string()),
  /** The selected tools that have a preview. */
  paired: z.array(z.string()),
  /** Only for a dry run: the waiting calls that the import would cancel or deny. */
  cancelledCalls: z.int().optional(),
  /** Only for a dry run. */
  operations: z.array(OperationPreview).optional(),
  /** Only for a dry run. */
  promptCost: PromptCost.optional(),
});
export type ImportResult = z.infer<typeof ImportResult>;

/** With `Accept: text/event-stream`, an import answers with these. The last is a result or an error. */
export type ImportEvent =
  | ({ type: 'progress' } & ImportProgress)
  | { type: 'result'; result: ImportResult }
  | { type: 'error'; error: ErrorDetail };

export interface ImportProgress {
  stage: 'fetching' | 'parsing' | 'converting' | 'checking' | 'saving';
  done: number;
  /** 0 while it is not known. */
  total: number;
}

/** The digests hash what was imported, to distinguish the owner's edits from the document's. */
const ImportedToolRecord = z.strictObject({
  operation: z.string(),
  operationId: z.string().optional(),
  digest: z.string(),
  /** One digest for each header, query parameter, body field and argument. */
  fieldDigests: z.string().optional(),
  previewDigest: z.string().optional(),
  concern: Concern.optional(),
  /** The kind of concern on which the owner has decided. */
  reviewed: ConcernKind.optional(),
});
export type ImportedToolRecord = z.infer<typeof ImportedToolRecord>;

/** The catalog's record of an imported document, for the next import. */
export const ImportedApi = z.strictObject({
  url: PlainUrl.nullable().default(null),
  baseUrl: BaseUrl.nullable().default(null),
  connection: z.string().min(1).nullable().default(null),
  runsOn: RunsOn.nullable().default(null),
  forwardToken: z.boolean().default(false),
  ...sourceSettingFields,
  publicValues: remoteFields.publicValues,
  /** Without `baseUrl`, the only origin that receives a credential in `headers` or `boundArguments`. */
  credentialOrigin: z.string().optional(),
  /** By tool name. */
  tools: z.record(z.string(), ImportedToolRecord).default({}),
});
export type ImportedApi = z.infer<typeof ImportedApi>;

export const ImportedApiView = ImportedApi.extend({ name: z.string(), tools: z.int() });
export type ImportedApiView = z.infer<typeof ImportedApiView>;

/** The reply to an `ImportOptionsPatch`. `skipped` lists the tools whose URL can't be moved to a new `baseUrl`. */
export const ImportOptionsResult = ImportResult.pick({ changed: true, switchedOff: true, skipped: true });
export type ImportOptionsResult = z.infer<typeof ImportOptionsResult>;

/** An enabled tool that a new import would create disabled, and on which the owner has not yet decided. */
export const ToolToReview = z.object({
  name: z.string(),
  title: z.string(),
  /** The name of its import. */
  source: z.string(),
  operation: z.string(),
  concern: Concern,
});
export type ToolToReview = z.infer<typeof ToolToReview>;

/** Either action takes the tools off the review list. `dismiss` leaves them enabled. */
export const ReviewDecision = z.strictObject({
  tools: z.array(z.string()).min(1).max(20_000),
  action: z.enum(['disable', 'dismiss']),
});
export type ReviewDecision = z.infer<typeof ReviewDecision>;

export const ReviewList = z.object({ items: z.array(ToolToReview) });
export type ReviewList = z.infer<typeof ReviewList>;
