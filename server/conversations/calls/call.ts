import type { Move } from '../../../protocol/admin/calls.ts';
import type { Settings } from '../../../protocol/admin/settings.ts';
import { isOpenState, type CallState, type ResultFacts } from '../../../protocol/calls.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { Permission, ToolKind } from '../../../protocol/policy.ts';
import type { ExceededQuota } from '../../../protocol/admin/quotas.ts';
import type { CallReason, HoldReason } from '../../../protocol/reasons.ts';
import type { Reduction } from '../../../protocol/results/fit-result.ts';
import type { AddressWarning, CallPreview, RecordName } from '../../../protocol/wire/call-details.ts';
import type { CallItem } from '../../../protocol/wire/events.ts';

/** One invocation of a tool, as the ledger stores it. It is also the audit record, so the two can't disagree. */
export interface Call {
  id: string;
  conversationId: string;
  visitorId: string;
  /** Null for a guest. */
  userId: string | null;
  toolName: string;
  /** Changed only by `transitionCall`. */
  readonly state: CallState;
  seq: number;
  createdAt: number;
  /** The deadline of the current state. Null exactly when the call has ended. */
  expiresAt: number | null;

  kind: ToolKind;
  runsOn: CallItem['runsOn'];
  title: string;
  description: string;
  permission: Permission;
  /** Stored only if the call was proposed for a person's approval. */
  inputSchema?: JsonObject;
  /** The digest of the tool's definition, by which a later edit of the tool is detected. */
  fingerprint: string;
  /** The digest of the parts that determine the request. Absent for an ability, and in a call from release 0.1.0. */
  requestFingerprint?: string;
  /** The digest of the claims in the request, as they were when the call was proposed. */
  claimsFingerprint?: string;
  /** JSON text, so that every number stays exact. */
  argsJson: string;
  /** The values that the tool's source binds, except credentials. The model is never sent them. */
  boundArgsJson?: string;
  /** The original arguments, if the visitor edited them. */
  proposedArgsJson?: string;
  preview?: CallPreview;
  /** The dialog's question, with its placeholders filled in. */
  question?: string;
  recordNames?: RecordName[];
  /** Set at the proposal, and never changed. A call that has one is not automatic. */
  addressWarning?: AddressWarning;
  /** See `CallItem.version`. */
  version?: number;
  /** The ID of the read that fills in `preview`. The result of a read for earlier arguments is ignored. */
  previewReadId?: string;
  /** When a `pending` preview becomes `slow`. */
  previewSlowAt?: number;

  via: CallItem['via'];
  /** The ID of the call whose preview this read is. */
  previewOf?: string;
  /** The sequence number of the model reply that proposed the call, if the model did. */
  replySeq?: number;
  /** Whether the end of the call requests the next model step. */
  resumesTurn: boolean;
  /** The only tab that may claim the call. */
  tab: string;

  /** Set if policy required staff approval. It stays set after the decision. */
  staffApproval?: StaffApproval;
  /** Why policy currently blocks a call with `staffApproval`. The call resumes when policy allows it again. */
  holdReason?: HoldReason;
  /** The visitor has confirmed the call. */
  isConfirmed: boolean;
  /** The call waits for the visitor's confirmation. A `ready` call can too, for example after staff approval. */
  needsConfirmation: boolean;
  /** The tool's setting, as of the call's last evaluation. */
  maxAuthAgeSeconds?: number;
  /** The last confirmation that passed `maxAuthAgeSeconds`. */
  stepUp?: StepUp;
  /** The number of confirmations that were rejected for lack of a recent sign-in. */
  stepUpFailureCount?: number;
  /** The random ID of whoever started the call. Only they may settle it. */
  claimant?: string;
  isUndoable: boolean;
  /** The ID of the call that this one undoes. */
  undoOf?: string;
  /** The number of undos of this call that policy denied after they were proposed. */
  deniedUndoCount?: number;

  /** The quota that denied the call or sent it to staff. */
  exceededQuota?: ExceededQuota;
  /** The server knows that this failed call changed and revealed nothing, so it counts for no quota. */
  hasNoEffect?: boolean;

  reason?: CallReason;
  staffNote?: string;
  /** For the owner alone: what `result` leaves out about a failed request. */
  failureCause?: string;
  /** The data, fitted to MAX_RESULT_LENGTH. From an earlier release or widget, it can also hold a status line. */
  result?: string;
  /** Absent if `result` is whole and needs no note. */
  resultDetails?: ResultDetails;
  /** Every state so far, oldest first. */
  readonly transitions: readonly Move[];
  /** The parsed `calls.data`, if it was read from a row. Keys that a newer release wrote are written back from it. */
  readonly storedJson?: object;
}

export interface ResultDetails {
  /** Its `omissions` are what was not stored at all. */
  facts: ResultFacts;
  /** What `result` lacks of the data in `call_results`. Absent if that table has no row for the call. */
  reduction?: Reduction;
  /** The list that `result` is or wraps, if a count refers to it. */
  mainList?: { path: string; count: number };
  /** The lines that precede the data for the model. They are stored, so that the history never changes. */
  modelNotes: string;
  /** The data for the model, if its budget was too low for `result`. */
  modelData?: string;
}

export interface StepUp {
  /** The token's `auth_time`, in seconds since the epoch. */
  authTime: number;
  verifiedAt: number;
}

export interface StaffApproval {
  /** The page context at the time of the proposal. The visitor may have left that page since. */
  context: JsonObject;
  approvedBy?: string;
  /** Whose limit on staff approvals the call counts against. Absent in a call from release 0.1.0. */
  requester?: string;
  /** A quota sent the call to staff. Their approval stands in for the visitor's, even if the quota has room again. */
  isOverQuota?: boolean;
}

const NON_STAFF_ACTORS = new Set(['policy', 'visitor', 'system']);

/** Returns the team member who approved or rejected the call with these `transitions`. */
export function findDecidingMember(transitions: readonly Move[]): string | undefined {
  return transitions.find(({ by }) => !NON_STAFF_ACTORS.has(by))?.by;
}

/** Whether the next model step waits for `call`. Staff may take a day, so their calls don't block it. */
export function isBlockingTurn(call: Call): boolean {
  return isOpenState(call.state) && !call.staffApproval;
}

export function hasEndedOrEscalated({ state }: Call): boolean {
  return !isOpenState(state) || state === 'awaiting_staff';
}

/** Returns how long a call may wait before it expires. */
export function getWaitTimeoutMs({ expiry }: Settings, waitsFor: 'visitor' | 'staff'): number {
  return Math.ceil((waitsFor === 'staff' ? expiry.staffMinutes : expiry.visitorMinutes) * 60_000);
}

export function isOverdue(call: Call, now: number): boolean {
  return (call.expiresAt ?? 0) <= now;
}
