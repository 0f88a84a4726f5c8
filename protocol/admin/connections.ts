import { z } from 'zod';
import { HEADER_NAME, isReservedHeader } from '../http-headers.ts';
import { DryRunResult } from './dry-run.ts';
import { createListSchema } from './lists.ts';
import { Origin, PlainUrl } from './urls.ts';

export const CONNECTION_NAME = /^[\w-]{1,64}$/;

const MAX_SECRET_LENGTH = 8_000;

/** Trimmed, because a pasted key often ends with a newline. */
const Secret = z
  .string()
  .trim()
  .min(1)
  .max(MAX_SECRET_LENGTH)
  .regex(/^[ -~]*$/, 'Must be printable ASCII on one line');

const HeaderName = z
  .string()
  .trim()
  .max(200)
  .regex(HEADER_NAME, 'Must be a header name, such as X-Api-Key')
  .refine((name) => !isReservedHeader(name), 'Syncanix sets this header itself');

const MAX_HEADER_COUNT = 20;

const SecretHeaders = z
  .record(HeaderName, Secret)
  .refine(
    (headers) => Object.keys(headers).length > 0 && Object.keys(headers).length <= MAX_HEADER_COUNT,
    `Must have 1 to ${MAX_HEADER_COUNT} headers`,
  )
  .refine((headers) => {
    const names = Object.keys(headers).map((name) => name.toLowerCase());
    return new Set(names).size === names.length;
  }, 'Must name each header once');

const Scopes = z
  .string()
  .max(4_000)
  .regex(/^[ -~]*$/, 'Must be printable ASCII on one line');

/** The origins that may receive the secret. If omitted or empty they are unchanged, or set by the first use. */
const origins = z.array(Origin).max(100).optional();
const commonFields = { origins, version: z.int().optional() };

/** `PUT /api/connections/:name`. Every save must include the secret. */
export const ConnectionInput = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('bearer'), token: Secret, ...commonFields }),
  z
    .strictObject({
      type: z.literal('apiKey'),
      in: z.enum(['header', 'query']),
      name: z.string().trim().min(1).max(200),
      key: Secret,
      ...commonFields,
    })
    .refine((input) => input.in === 'query' || HeaderName.safeParse(input.name).success, {
      path: ['name'],
      error: 'Must be a header name, such as X-Api-Key',
    }),
  z.strictObject({ type: z.literal('header'), name: HeaderName, value: Secret, ...commonFields }),
  z.strictObject({
    type: z.literal('basic'),
    username: z
      .string()
      .max(MAX_SECRET_LENGTH)
      .regex(/^[^:]*$/, 'A user name can’t hold a colon'),
    password: z.string().max(MAX_SECRET_LENGTH),
    ...commonFields,
  }),
  z.strictObject({ type: z.literal('headers'), headers: SecretHeaders, ...commonFields }),
  z.strictObject({
    type: z.literal('oauth2'),
    tokenUrl: z.string().trim().pipe(PlainUrl),
    clientId: Secret,
    clientSecret: Secret,
    /** A list, or one string with spaces between the scopes. */
    scopes: z.union([z.array(Scopes).max(100), Scopes]).optional(),
    audience: z.string().trim().max(4_000).optional(),
    ...commonFields,
  }),
]);
export type ConnectionInput = z.infer<typeof ConnectionInput>;

/** A connection without its secret. A user name counts as secret, because many APIs take their key there. */
export const Connection = z.object({
  type: z.enum(['bearer', 'apiKey', 'header', 'basic', 'headers', 'oauth2', 'mcpOAuth']),
  in: z.enum(['header', 'query']),
  /** The header or the query pair that carries it. For the type `headers`, the names joined by `, `. */
  field: z.string(),
  /** Empty until its first use. */
  origins: z.array(z.string()),
  /** An MCP server that has not yet listed its tools set `origins`, so a corrected URL replaces them. */
  isProvisional: z.literal(true).optional(),
  tokenUrl: z.string().optional(),
  clientId: z.string().optional(),
  scopes: z.array(z.string()).optional(),
  audience: z.string().optional(),
  /** Present if the connection sends an access token. It identifies the stored tokens, and changes with each save. */
  grantId: z.string().optional(),
});
export type Connection = z.infer<typeof Connection>;

/** Why a connection needs attention. */
export const ConnectionProblem = z.object({
  /**
   * `token_request_failed` is retried with backoff, and `token_rejected` ends when the API accepts a token.
   * `grant_ended` and `insufficient_scope` last until the owner connects again.
   */
  code: z.enum(['token_request_failed', 'token_rejected', 'grant_ended', 'insufficient_scope']),
  /** With `insufficient_scope`: the scopes that the server has demanded. */
  scopes: z.array(z.string()).optional(),
  message: z.string(),
  since: z.string(),
});
export type ConnectionProblem = z.infer<typeof ConnectionProblem>;

export const ConnectionUsers = z.object({ tools: z.array(z.string()), mcpServers: z.array(z.string()) });
export type ConnectionUsers = z.infer<typeof ConnectionUsers>;

export const ConnectionView = Connection.omit({ grantId: true }).extend({
  name: z.string(),
  version: z.int(),
  /** Present while the connection needs attention. */
  problem: ConnectionProblem.optional(),
  usedBy: ConnectionUsers,
  /** Those of `usedBy` whose origin is not in `origins`, so that their requests fail. Absent if there are none. */
  blocked: ConnectionUsers.optional(),
});
export type ConnectionView = z.infer<typeof ConnectionView>;

/** `PUT /api/connections/:name?dryRun=true`. `blocked` is what the connection would have after the save. */
export const ConnectionDryRunResult = DryRunResult.extend(ConnectionView.pick({ blocked: true }).shape);
export type ConnectionDryRunResult = z.infer<typeof ConnectionDryRunResult>;

/** `POST /api/connections/:name/test`. */
export const ConnectionTest = z.object({ ok: z.boolean(), message: z.string() });
export type ConnectionTest = z.infer<typeof ConnectionTest>;

export const ConnectionList = createListSchema(ConnectionView);
