// Timestamps are Unix milliseconds. Free text is stored only inside JSON columns, where a NUL is escaped:
// PostgreSQL rejects a raw one.
import type { AlertKind } from '../../../protocol/admin/alerts.ts';
import type { LinkView, Role } from '../../../protocol/admin/team.ts';
import type { CallState } from '../../../protocol/calls.ts';

/** A better-auth row, whose timestamps are dates. Only the columns that Syncanix uses are typed. */
interface AuthRow {
  id: string;
  createdAt: Date | string;
  updatedAt: Date | string;
}

/** The schema after all migrations. */
export interface Tables {
  /** One row. Each change to `records` increments the version, and each claim reads it under a lock. */
  catalog: { id: number; version: number; change_id: string; restored_at: number };
  /** One row, by which a restore is detected. `fingerprint` is null until a server has accepted the database. */
  database_state: { id: number; fingerprint: string | null; watermark: number; recovering: number };
  records: { collection: string; name: string; version: number; value: string };
  /** With `calls`, this is the audit log. */
  changes: {
    id: string;
    at: number;
    actor: string;
    collection: string;
    name: string;
    before: string | null;
    after: string | null;
  };
  /** The discovery log: abilities and origins that browsers have reported. */
  sightings: {
    kind: 'ability' | 'origin';
    name: string;
    at: number;
    detail: string;
    /** The requester who first reported it. */
    reporter?: string | null;
    first_at?: number | null;
    /** The visitor whose page reported `detail`. */
    visitor_id?: string | null;
    user_id?: string | null;
  };
  /** `id` is the digest of the visitor's token. */
  visitors: {
    id: string;
    user_id: string | null;
    claims: string | null;
    revoked: number;
    created_at: number;
  };
  conversations: {
    id: string;
    visitor_id: string;
    rev: number;
    updated_at: number;
    /** When a model reply is due, or when the lease of the server that is generating it expires. */
    wake_at: number | null;
    page: string | null;
    /** Null in a row from release 0.1.0, whose abilities are inside `page`. */
    ability_list_id: string | null;
    data: string;
  };
  /** The abilities of a page, stored once for all conversations. `id` is the digest of `data`. */
  ability_lists: { id: string; data: string };
  entries: { conversation_id: string; seq: number; id: string; rev: number; at: number; data: string };
  calls: {
    id: string;
    conversation_id: string;
    visitor_id: string;
    user_id: string | null;
    tool: string;
    state: CallState;
    seq: number;
    rev: number;
    created_at: number;
    /** Set exactly while the call is open. */
    expires_at: number | null;
    ended_at: number | null;
    /** The team member who approved or rejected it. */
    decided_by: string | null;
    /** The requester whose staff-approval limit it counts against. Set exactly while it awaits staff. */
    requester: string | null;
    data: string;
  };
  /** The data of a result that was reduced for its call's row, as a JSON string. It is deleted with the call. */
  call_results: { call_id: string; data: string };
  /** One row for each tool that has had a quota. It is the lock on the tool's charges and buckets. */
  quota_tools: {
    tool: string;
    /** The version of the tool for whose quotas all calls have been charged. */
    backfilled_version: string | null;
    /** The longest window of the tool's latest quotas. */
    retention_ms: number;
  };
  /** What one started call adds to a quota. It outlives the call, so that retention resets no quota. */
  quota_charges: {
    /** The call's ID. Erasure makes it random, and clears `subject` and `visitor_id`. */
    id: string;
    /** The quota's `sumArgument`, as JSON. */
    measure: string;
    tool: string;
    /** The digest of a user, or of a guest's address. */
    subject: string | null;
    visitor_id: string | null;
    at: number;
    /** An exact decimal. */
    amount: string;
  };
  /** The sums of `quota_charges` by time. `series` is the digest of a tool, a measure, a subject and a bucket width. */
  quota_buckets: { series: string; start_at: number; amount: string };
  /** One row for each connection that sends an access token. `TokenState` describes the columns. */
  connection_tokens: {
    grant_id: string;
    connection: string;
    sealed: string | null;
    refresh_at: number | null;
    expires_at: number | null;
    rejected_at: number | null;
    problem: string | null;
    failure_count: number;
    retry_at: number | null;
    lease_id: string | null;
    lease_expires_at: number | null;
  };
  members: AuthRow & { email: string; name: string; role: Role };
  accounts: AuthRow & { userId: string; accountId: string; providerId: string; password: string };
  sessions: AuthRow & { userId: string; expiresAt: Date | string };
  /** Single-use setup, invitation and recovery links. `id` is the digest of the token. */
  links: LinkView & { id: string; issued_by: string; created_at: number; expires_at: number };
  /** `id` is the digest of the secret in the link. `sealed` is the request, and once it is done, the result. */
  browser_tests: {
    id: string;
    origin: string;
    state: 'waiting' | 'running' | 'done';
    sealed: string;
    max_ms: number;
    expires_at: number;
  };
  /** Sign-ins for MCP servers that wait for their callback. `id` is the digest of the owner, the server and `state`. */
  oauth_flows: { id: string; sealed: string; expires_at: number };
  usage: { day: string; input_tokens: number; output_tokens: number };
  /** What each requester has used of a daily budget. The requester `total` is the sum. */
  daily_usage: { day: string; resource: 'tokens' | 'bytes' | 'approvals'; requester: string; amount: number };
  /** A cache of vectors, as base64 int8, by the `digest` of their text. It holds nothing from visitors. */
  embeddings: { space: string; digest: string; used_at: number; vector: string };
  /** The last check of each MCP server. A server claims the next one by advancing `next_at`. */
  mcp_checks: {
    server: string;
    next_at: number;
    checked_at: number | null;
    failure_count: number;
    result: string;
  };
  alerts: { kind: AlertKind; at: number; detail: string };
  deliveries: {
    id: string;
    webhook: string;
    type: string;
    /** The visitor whose data `payload` contains, so that it is erased with their other data. */
    visitor_id: string | null;
    payload: string;
    state: 'pending' | 'delivered' | 'failed';
    /** A JSON array, with one item for each attempt. */
    attempts: string;
    created_at: number;
    next_at: number | null;
  };
}
