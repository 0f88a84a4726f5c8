import { z } from 'zod';

/** Conditions that the owner must be told about. */
export const ALERT_KINDS = [
  /** The database is a restored copy, so its open calls were ended and all tools were paused. */
  'restored',
  /** All visitors together reached `limits.tokensPerDay`. */
  'token_budget',
  /** One user, or the guests of one address, reached their share of `limits.tokensPerDay`. */
  'token_share',
  /** A user, the guests of an address, or all visitors together reached the daily storage limit. */
  'storage_budget',
  /** The primary model was unavailable, and the fallback model took over. */
  'model_fallback',
  /** Requests carry `X-Forwarded-For` from an address that is not in `SYNCANIX_TRUSTED_PROXIES`. */
  'untrusted_proxy',
  /** The embedding model is down, too slow, or returns different vectors than before. */
  'embedding_model',
  /** A connection can't get an access token, or its API rejects a new one. */
  'connection',
  /** Enabled tools were disabled because their MCP server changed or removed them. */
  'mcp_tools',
  /** Consecutive checks of an MCP server failed. */
  'mcp_check',
] as const;
export type AlertKind = (typeof ALERT_KINDS)[number];

export const Alert = z.object({
  kind: z.enum(ALERT_KINDS),
  /** When the condition was last observed. */
  at: z.string(),
  /** A complete explanation for the owner, with the remedy. */
  message: z.string(),
});
export type Alert = z.infer<typeof Alert>;

export const AlertQuery = z.object({
  /** Also lists the alerts that were dismissed in this UTC day. */
  includeDismissed: z.stringbool().optional(),
});
