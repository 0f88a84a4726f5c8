import { z } from 'zod';
import { MAX_TIMEOUT_MS } from '../limits.ts';
import { governanceFields } from './governance.ts';
import { previewFields } from './preview.ts';

export const RunsOn = z.enum(['browser', 'server']);
export type RunsOn = z.infer<typeof RunsOn>;

export const getDefaultRunsOn = (url: string): RunsOn => (url.startsWith('/') ? 'browser' : 'server');

export const MAX_TAGS = 32;
export const MAX_TAG_LENGTH = 200;
export const MAX_SUGGESTED_PATHS = 200;

const OutputPaths = z.array(z.string().min(1)).max(500);

/** The fields that HTTP and MCP tools share. */
export const remoteFields = {
  ...governanceFields,
  ...previewFields,
  /** Null means `getDefaultRunsOn`: the browser for a path, and otherwise the server. */
  runsOn: RunsOn.nullable().default(null),
  connection: z.string().min(1).nullable().default(null),
  forwardToken: z.boolean().default(false),
  /** Literal values that look like credentials but are public. Listing one requires knowing it, so it reveals nothing. */
  publicValues: z.array(z.string().min(1).max(4_000)).max(50).optional(),
  output: OutputPaths.default([]),
  /** An `output` that an import derived from the response schema. Only the editor reads it, and no export has it. */
  suggestedOutput: OutputPaths.max(MAX_SUGGESTED_PATHS).optional(),
  /** The fields of an error reply that reach the model. If it is unset, `output` applies. */
  errorOutput: OutputPaths.optional(),
  /** Extra words by which the tool is found. An OpenAPI import sets them to the operation's tags. */
  tags: z.array(z.string().min(1).max(MAX_TAG_LENGTH)).max(MAX_TAGS).optional(),
  timeoutMs: z.int().min(1).max(MAX_TIMEOUT_MS).default(10_000),
  /** The MCP server or OpenAPI document that the tool was imported from. */
  source: z.string().nullable().default(null),
};
