import { z } from 'zod';
import { HttpUrl, Origin } from './urls.ts';

const Domain = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^((\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:.]+\])$/,
    'Expected a host, such as api.example.com or *.example.com',
  );

export const ModelName = z
  .string()
  .regex(
    /^(openai|anthropic|google|compatible):.+$/,
    'Expected openai:NAME, anthropic:NAME, google:NAME or compatible:NAME',
  );

const defineGroup = <Shape extends z.ZodRawShape>(shape: Shape) => {
  const schema = z.strictObject(shape);
  return schema.prefault({} as z.input<typeof schema>);
};
const defineModelGroup = () =>
  defineGroup({ name: ModelName.nullable().default(null), url: HttpUrl.nullable().default(null) });
const defineCount = (defaultValue: number) => z.int().min(1).default(defaultValue);
const defineMinutes = (defaultValue: number) => z.number().positive().max(525_600).default(defaultValue);

export const Settings = z.strictObject({
  /** While it is empty, only loopback origins may use the widget. */
  allowedOrigins: z.array(Origin).max(1_000).default([]),
  outboundDomains: z.array(Domain).max(1_000).default([]),
  killSwitch: z.boolean().default(false),
  paused: z.boolean().default(false),
  /** Offers abilities to the browser's own agent. */
  webMcp: z.boolean().default(false),
  /** Null keeps everything. */
  retentionDays: z.int().min(1).max(36_500).nullable().default(null),
  assistant: defineGroup({
    name: z.string().trim().max(80).default(''),
    instructions: z.string().max(32_000).default(''),
    greeting: z.string().max(2_000).default(''),
    suggestions: z.array(z.string().trim().min(1).max(200)).max(8).default([]),
  }),
  model: defineModelGroup(),
  /** Answers while `model` is unavailable. */
  fallbackModel: defineModelGroup(),
  identity: defineGroup({
    jwksUrl: HttpUrl.nullable().default(null),
    issuer: z.string().min(1).nullable().default(null),
    audience: z.string().min(1).nullable().default(null),
  }),
  mcp: defineGroup({
    enabled: z.boolean().default(false),
    /** Where MCP clients get their tokens. Null means `identity.issuer`. */
    authorizationServer: HttpUrl.nullable().default(null),
    /** Accepted as a token's `aud` beside the URL of `/mcp`, for a provider that does not put a URL there. */
    audience: z.string().trim().min(1).max(2_000).nullable().default(null),
  }),
  expiry: defineGroup({ visitorMinutes: defineMinutes(15), staffMinutes: defineMinutes(24 * 60) }),
  limits: defineGroup({
    messagesPerVisitorMinute: defineCount(60),
    messagesPerAddressMinute: defineCount(600),
    requestsPerAddressMinute: defineCount(12_000),
    streamsPerAddress: defineCount(5_000),
    tokensPerDay: defineCount(20_000_000),
    /** What all visitors may add to the database in a UTC day. A user or an address of guests gets a tenth at most. */
    storageMegabytesPerDay: defineCount(1_000),
    /** The most tokens in one model reply. It is sent as the provider's output limit. */
    outputTokens: defineCount(8_192),
    stepsPerTurn: defineCount(12),
    /** The most characters of history in one model request. The oldest turns are omitted beyond it. */
    historyCharacters: z.int().min(1_000).default(200_000),
    /** The most characters of tool definitions in one model request, including the outline of the other tools. */
    toolCharacters: z.int().min(2_000).default(40_000),
  }),
});
export type Settings = z.infer<typeof Settings>;

/**
 * A provider's keys also sign other applications' tokens, so a JWKS URL needs an issuer and an audience. This is not
 * part of the schema, because settings stored without them must still load.
 */
export const listMissingIdentitySettings = (identity: Settings['identity']): string[] =>
  (['issuer', 'audience'] as const)
    .filter((field) => identity.jwksUrl && !identity[field])
    .map((field) => `identity.${field}`);

/** The issuer that the metadata of `/mcp` names. Undefined unless it is a URL without a query or a fragment (RFC 8414). */
export function findMcpIssuer({ mcp, identity }: Pick<Settings, 'mcp' | 'identity'>): string | undefined {
  const issuer = mcp.authorizationServer ?? identity.issuer ?? '';
  return /^https?:\/\/[^?#]+$/i.test(issuer) && URL.canParse(issuer) ? issuer : undefined;
}

/** The provider and origin that a model's key is sent to. A key is valid for one destination only. */
export const getModelKeyDestination = ({ name, url }: Settings['model']): string =>
  `${name?.split(':')[0] ?? ''} ${url && URL.canParse(url) ? new URL(url).origin : ''}`.trim();

/** The groups of settings that select a model. The key of each is the secret `<group>Key`. */
export const MODEL_GROUPS = ['model', 'fallbackModel'] as const;
export type ModelGroup = (typeof MODEL_GROUPS)[number];

export const SECRET_SETTINGS = ['modelKey', 'fallbackModelKey', 'identitySecret', 'signingSecret'] as const;
export type SecretSetting = (typeof SECRET_SETTINGS)[number];

/** The group whose model `setting` is the key of, if any. */
export const findModelGroup = (setting: SecretSetting): ModelGroup | undefined =>
  MODEL_GROUPS.find((group) => setting === `${group}Key`);

const apiKey = z.string().trim().min(1).max(4_000).nullable().optional();
const hmacSecret = z.string().min(16).max(4_000).nullable().optional();

/** Write-only. Null removes one. */
export const SecretSettings = z.object({
  modelKey: apiKey,
  fallbackModelKey: apiKey,
  identitySecret: hmacSecret,
  signingSecret: hmacSecret,
});

export const SettingsView = Settings.extend({
  /** Include it in a PATCH, so that a stale save is rejected. */
  version: z.int(),
  /** The source of each secret, or null if it is unset. The environment overrides a stored value. */
  secrets: z.record(z.enum(SECRET_SETTINGS), z.enum(['environment', 'stored']).nullable()),
  /** The version at which each stored secret last changed, or 0. */
  secretVersions: z.record(z.enum(SECRET_SETTINGS), z.int()),
  /** `SYNCANIX_MODEL`, which overrides `model`. */
  environmentModel: z.string().nullable(),
  /** `SYNCANIX_FALLBACK_MODEL`, which overrides `fallbackModel`. */
  environmentFallbackModel: z.string().nullable(),
  publicUrl: z.string(),
});
export type SettingsView = z.infer<typeof SettingsView>;

export const SettingsPreview = z.object({
  /** The waiting calls that saving the change would end. Calls that it would only hold are not counted. */
  cancelledCalls: z.int(),
});
export type SettingsPreview = z.infer<typeof SettingsPreview>;

export type SettingsPatch = {
  [Key in keyof Settings]?: Settings[Key] extends Record<string, unknown>
    ? Partial<Settings[Key]>
    : Settings[Key];
} & z.infer<typeof SecretSettings> & { version?: number };
