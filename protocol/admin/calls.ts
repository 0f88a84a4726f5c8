import { z } from 'zod';
import { CALL_STATES } from '../calls.ts';
import { ExceededQuota } from './quotas.ts';
import { JsonObjectSchema, PermissionSchema } from '../tools/governance.ts';
import { AddressWarning, CallPreview, RecordName } from '../wire/call-details.ts';
import { ListQuery, createListSchema } from './lists.ts';

const State = z.enum(CALL_STATES);

/** One state transition of a call. `by` is `policy`, `visitor`, `system`, or the team member who decided. */
export const Move = z.object({
  state: State,
  at: z.string(),
  by: z.string(),
  reason: z.string().optional(),
});
export type Move = z.infer<typeof Move>;

export const CallView = z.object({
  id: z.string(),
  tool: z.string(),
  title: z.string(),
  kind: z.enum(['ability', 'http', 'mcp']),
  runsOn: z.enum(['page', 'browser', 'server']),
  permission: PermissionSchema,
  args: JsonObjectSchema,
  /** The arguments that the tool's import or MCP server set, except credentials. */
  boundArgs: JsonObjectSchema.optional(),
  /** The original arguments, if the visitor edited them. */
  proposedArgs: JsonObjectSchema.nullable(),
  inputSchema: JsonObjectSchema.nullable(),
  /** The record that the call touches, as it was when the call was proposed or last edited. */
  preview: z.nullable(CallPreview),
  question: z.string().nullable(),
  recordNames: z.array(RecordName),
  /** Null unless the tool has `maxAuthAgeSeconds`. The times are null until a confirmation has passed it. */
  stepUp: z
    .object({
      maxAuthAgeSeconds: z.int(),
      /** The token's `auth_time`. */
      signedInAt: z.string().nullable(),
      verifiedAt: z.string().nullable(),
      /** The number of confirmations that were rejected for lack of a recent sign-in. */
      failureCount: z.int(),
    })
    .nullable(),
  state: State,
  reason: z.string().nullable(),
  /** The quota that denied the call or sent it to staff, with its total at that time. */
  exceededQuota: ExceededQuota.nullable(),
  /** Set if the model's arguments have an address that the visitor did not give. */
  addressWarning: z.nullable(AddressWarning),
  /** The reason why policy blocks this waiting call for now. While it is set, the call can't be approved. */
  hold: z.string().nullable(),
  /** Whether the call waits for the visitor's confirmation, as an approved call that is `ready` may. */
  ask: z.boolean(),
  note: z.string().nullable(),
  /** The data as JSON text or plain text, after a line with the status if that is an HTTP error. */
  result: z.string().nullable(),
  /** Why the request failed, with the connections and hosts that `result` leaves out. Visitors never see it. */
  cause: z.string().nullable(),
  /** The reply's status, if it was an error or says more than `state`. */
  httpStatus: z.int().nullable(),
  /** Set if `result` is not all of the data. */
  partial: z
    .object({
      isShortened: z.boolean(),
      shownCount: z.int().optional(),
      totalCount: z.int().optional(),
      errors: z.array(z.string()).optional(),
    })
    .nullable(),
  via: z.enum(['model', 'command', 'agent', 'undo', 'mcp', 'preview']),
  /** The call whose preview this read is. */
  previewOf: z.string().nullable(),
  conversation: z.string(),
  visitor: z.string(),
  /** The `sub` of the visitor's token. */
  user: z.string().nullable(),
  approvedBy: z.string().nullable(),
  createdAt: z.string(),
  expiresAt: z.string().nullable(),
  moves: z.array(Move),
});
export type CallView = z.infer<typeof CallView>;

/** Which parts of a call came from the visitor's browser, compared with the catalog as it is now. */
export const CallSources = z.object({
  /** True for an ability that the catalog has no record of. */
  undeclared: z.boolean(),
  fromBrowser: z.array(
    z.enum(['title', 'permission', 'inputSchema', 'args', 'preview', 'recordNames', 'result']),
  ),
});
export type CallSources = z.infer<typeof CallSources>;

/** Who the visitor's latest verified token says they are. */
export const UserProfile = z.object({
  name: z.string().nullable(),
  email: z.string().nullable(),
  /** The token says that the user has not proved that the address is theirs. */
  isEmailUnverified: z.boolean(),
});
export type UserProfile = z.infer<typeof UserProfile>;

export const CallWithSources = CallView.extend({ ...CallSources.shape, profile: UserProfile.nullable() });
export type CallWithSources = z.infer<typeof CallWithSources>;

/** A call without the fields that a visitor can make large. */
export const CallSummary = CallWithSources.pick({
  id: true,
  tool: true,
  title: true,
  visitor: true,
  user: true,
  profile: true,
  question: true,
  state: true,
  hold: true,
  createdAt: true,
  undeclared: true,
  fromBrowser: true,
});
export type CallSummary = z.infer<typeof CallSummary>;

export const EarlierCall = CallView.pick({ id: true, state: true, approvedBy: true, createdAt: true }).extend(
  {
    /** Null if they are too long to list. */
    args: JsonObjectSchema.nullable(),
  },
);
export type EarlierCall = z.infer<typeof EarlierCall>;

export const EarlierCalls = z.object({ items: z.array(EarlierCall), hasMore: z.boolean() });
export type EarlierCalls = z.infer<typeof EarlierCalls>;

export const CallQuery = ListQuery.extend({
  state: State.optional(),
  tool: z.string().optional(),
  conversation: z.string().optional(),
  /** Gives a `CallSummary` for each call. */
  brief: z.stringbool().optional(),
});
export type CallQuery = z.infer<typeof CallQuery>;
export const CallList = createListSchema(z.union([CallWithSources, CallSummary]));

export const StaffAnswer = z.strictObject({ note: z.string().trim().max(2_000).optional() });
