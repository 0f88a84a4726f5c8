// Maps between `Call` and its row in the `calls` table.
import type { Move } from '../../../protocol/admin/calls.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { Permission, ToolKind } from '../../../protocol/policy.ts';
import type { ExceededQuota } from '../../../protocol/admin/quotas.ts';
import type { CallReason, HoldReason } from '../../../protocol/reasons.ts';
import type { AddressWarning, CallPreview, RecordName } from '../../../protocol/wire/call-details.ts';
import type { CallItem } from '../../../protocol/wire/events.ts';
import type { Tables } from '../../platform/database/tables.ts';
import type { AllKeys } from '../../platform/database/stored-json.ts';
import { findDecidingMember, type Call, type StaffApproval } from './call.ts';
import {
  parseResultDetails,
  serializeResultDetails,
  type StoredResultDetails,
} from './stored-result-details.ts';

/** The JSON in `calls.data`. Its keys are frozen: earlier releases wrote them, and SQL patterns match some. */
interface StoredCall {
  kind: ToolKind;
  runsOn: CallItem['runsOn'];
  title: string;
  description: string;
  permission: Permission;
  inputSchema?: JsonObject;
  fingerprint: string;
  requestFingerprint?: string;
  claimsFingerprint?: string;
  args: string;
  boundArgs?: string;
  proposedArgs?: string;
  /** The wire protocol fixes the keys of a `CallPreview`, a `RecordName` and an `AddressWarning`. */
  preview?: CallPreview;
  recordNames?: RecordName[];
  addressWarning?: AddressWarning;
  question?: string;
  version?: number;
  previewReadId?: string;
  previewSlowAt?: number;
  previewOf?: string;
  via: CallItem['via'];
  step?: number;
  wakes: boolean;
  tab: string;
  staff?: StoredStaffApproval;
  hold?: HoldReason;
  confirmed: boolean;
  ask: boolean;
  maxAuthAgeSeconds?: number;
  stepUp?: { authTime: number; verifiedAt: number };
  stepUpFailureCount?: number;
  claimant?: string;
  undoable: boolean;
  undoOf?: string;
  deniedUndoCount?: number;
  /** The admin API fixes the keys of an `ExceededQuota`. */
  exceededQuota?: ExceededQuota;
  hasNoEffect?: boolean;
  cause?: string;
  reason?: CallReason;
  note?: string;
  result?: string;
  resultDetails?: StoredResultDetails;
  /** The admin API fixes the keys of a `Move`. */
  moves: readonly Move[];
}

interface StoredStaffApproval {
  context: JsonObject;
  approvedBy?: string;
  requester?: string;
  overQuota?: boolean;
}

function parseStaffApproval(stored: StoredStaffApproval): AllKeys<StaffApproval> {
  return {
    context: stored.context,
    approvedBy: stored.approvedBy,
    requester: stored.requester,
    isOverQuota: stored.overQuota,
  };
}

function serializeStaffApproval(approval: StaffApproval): AllKeys<StoredStaffApproval> {
  return {
    context: approval.context,
    approvedBy: approval.approvedBy,
    requester: approval.requester,
    overQuota: approval.isOverQuota,
  };
}

export function parseCallRow(row: Tables['calls']): Call {
  const stored = JSON.parse(row.data) as StoredCall;
  return {
    id: row.id,
    conversationId: row.conversation_id,
    visitorId: row.visitor_id,
    userId: row.user_id,
    toolName: row.tool,
    state: row.state,
    seq: row.seq,
    createdAt: row.created_at,
    expiresAt: row.expires_at,
    kind: stored.kind,
    runsOn: stored.runsOn,
    title: stored.title,
    description: stored.description,
    permission: stored.permission,
    inputSchema: stored.inputSchema,
    fingerprint: stored.fingerprint,
    requestFingerprint: stored.requestFingerprint,
    argsJson: stored.args,
    boundArgsJson: stored.boundArgs,
    proposedArgsJson: stored.proposedArgs,
    preview: stored.preview,
    question: stored.question,
    recordNames: stored.recordNames,
    addressWarning: stored.addressWarning,
    version: stored.version,
    previewReadId: stored.previewReadId,
    previewSlowAt: stored.previewSlowAt,
    via: stored.via,
    previewOf: stored.previewOf,
    replySeq: stored.step,
    resumesTurn: stored.wakes,
    tab: stored.tab,
    staffApproval: stored.staff && parseStaffApproval(stored.staff),
    holdReason: stored.hold,
    isConfirmed: stored.confirmed,
    needsConfirmation: stored.ask,
    claimsFingerprint: stored.claimsFingerprint,
    maxAuthAgeSeconds: stored.maxAuthAgeSeconds,
    stepUp: stored.stepUp,
    stepUpFailureCount: stored.stepUpFailureCount,
    claimant: stored.claimant,
    isUndoable: stored.undoable,
    undoOf: stored.undoOf,
    deniedUndoCount: stored.deniedUndoCount,
    exceededQuota: stored.exceededQuota,
    hasNoEffect: stored.hasNoEffect,
    failureCause: stored.cause,
    reason: stored.reason,
    staffNote: stored.note,
    result: stored.result,
    resultDetails: stored.resultDetails && parseResultDetails(stored.resultDetails),
    transitions: stored.moves,
    storedJson: stored,
  } satisfies AllKeys<Call>;
}

function serializeCallData(call: Call): string {
  const previous = call.storedJson as StoredCall | undefined;
  const stored: AllKeys<StoredCall> = {
    kind: call.kind,
    runsOn: call.runsOn,
    title: call.title,
    description: call.description,
    permission: call.permission,
    inputSchema: call.inputSchema,
    fingerprint: call.fingerprint,
    requestFingerprint: call.requestFingerprint,
    args: call.argsJson,
    boundArgs: call.boundArgsJson,
    proposedArgs: call.proposedArgsJson,
    preview: call.preview,
    recordNames: call.recordNames,
    addressWarning: call.addressWarning,
    question: call.question,
    version: call.version,
    previewReadId: call.previewReadId,
    previewSlowAt: call.previewSlowAt,
    previewOf: call.previewOf,
    via: call.via,
    step: call.replySeq,
    wakes: call.resumesTurn,
    tab: call.tab,
    staff: call.staffApproval && { ...previous?.staff, ...serializeStaffApproval(call.staffApproval) },
    hold: call.holdReason,
    confirmed: call.isConfirmed,
    ask: call.needsConfirmation,
    claimsFingerprint: call.claimsFingerprint,
    maxAuthAgeSeconds: call.maxAuthAgeSeconds,
    stepUp: call.stepUp,
    stepUpFailureCount: call.stepUpFailureCount,
    claimant: call.claimant,
    undoable: call.isUndoable,
    undoOf: call.undoOf,
    deniedUndoCount: call.deniedUndoCount,
    exceededQuota: call.exceededQuota,
    hasNoEffect: call.hasNoEffect,
    cause: call.failureCause,
    reason: call.reason,
    note: call.staffNote,
    result: call.result,
    resultDetails: call.resultDetails && serializeResultDetails(call.resultDetails),
    moves: call.transitions,
  };
  return JSON.stringify({ ...previous, ...stored });
}

/** Builds the row of `call` at revision `rev` of its conversation, with the columns that queries filter by. */
export function toCallRow(call: Call, rev: number): Tables['calls'] {
  return {
    id: call.id,
    conversation_id: call.conversationId,
    visitor_id: call.visitorId,
    user_id: call.userId,
    tool: call.toolName,
    state: call.state,
    seq: call.seq,
    rev,
    created_at: call.createdAt,
    expires_at: call.expiresAt,
    ended_at: call.expiresAt === null ? Date.parse(call.transitions.at(-1)?.at ?? '') : null,
    decided_by: findDecidingMember(call.transitions) ?? null,
    requester: call.state === 'awaiting_staff' ? (call.staffApproval?.requester ?? null) : null,
    data: serializeCallData(call),
  };
}
