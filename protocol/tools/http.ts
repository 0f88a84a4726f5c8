import { z } from 'zod';
import { MAX_DESCRIPTION_LENGTH } from '../limits.ts';
import { JsonObjectSchema } from './governance.ts';
import { remoteFields } from './remote.ts';

export const HTTP_METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD', 'OPTIONS', 'QUERY'] as const;

/**
 * How an array or an object is serialized in a query or a form. By default, an array repeats its name (`a=1&a=2`) and
 * an object uses brackets (`a[b]=1`). `brackets` also indexes an array's items, `flat` gives each field of an object
 * its own pair, `json` writes JSON text, and the others join the items with the named character.
 */
export const SERIALIZATION_STYLES = ['comma', 'space', 'pipe', 'tab', 'brackets', 'flat', 'json'] as const;
export type SerializationStyle = (typeof SERIALIZATION_STYLES)[number];

export const Parameter = z.strictObject({
  name: z.string().min(1).max(128),
  type: z.enum(['string', 'number', 'integer', 'boolean', 'array', 'object']).default('string'),
  description: z.string().max(MAX_DESCRIPTION_LENGTH).default(''),
  required: z.boolean().default(false),
  enum: z
    .array(z.union([z.string(), z.number()]))
    .min(1)
    .optional(),
});
export type Parameter = z.infer<typeof Parameter>;

export const HttpTool = z.strictObject({
  kind: z.literal('http'),
  ...remoteFields,
  description: z.string().min(1).max(MAX_DESCRIPTION_LENGTH),
  parameters: z.array(Parameter).default([]),
  /** If set, it replaces `parameters`. */
  inputSchema: JsonObjectSchema.nullable().default(null),
  request: z.strictObject({
    method: z.enum(HTTP_METHODS),
    url: z.string().min(1).max(4_000),
    headers: z.record(z.string(), z.string()).default({}),
    query: z.record(z.string(), z.string()).default({}),
    /** Null sends the arguments that no placeholder binds. A Content-Type header selects JSON, a form or text. */
    body: z.unknown().default(null),
    /** Keyed by the name of a query pair or a form field. */
    styles: z.record(z.string(), z.enum(SERIALIZATION_STYLES)).optional(),
    /** Keeps the order of pairs and the bytes of literal text, in the URL's query and in a body that is text. */
    verbatim: z.boolean().optional(),
  }),
  retries: z.int().min(0).max(5).default(0),
  /** Whether a request that may have had a side effect is safe to retry. */
  idempotent: z.boolean().default(false),
});
export type HttpTool = z.infer<typeof HttpTool>;
