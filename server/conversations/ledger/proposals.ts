// Adds calls to the ledger, for the model, command mode, the visitor, a browser agent or an MCP client.
import { sql } from 'kysely';
import { MAX_WAITING_CALLS } from '../../../protocol/limits.ts';
import { getHiddenReason, getPermission, type CallMode } from '../../../protocol/policy.ts';
import type { CallReason } from '../../../protocol/reasons.ts';
import { prepareQuery } from '../../platform/database/prepared.ts';
import { computeDigest } from '../../platform/digest.ts';
import { ApiError, createConflictError } from '../../platform/errors.ts';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import type { PolicyContext } from '../policy-context.ts';
import type { ConversationTransaction } from '../transaction.ts';
import { sumBytes } from '../transcript.ts';
import { assertValidArguments, getCaller } from './arguments.ts';
import { getDenialReason } from '../calls/call-mode.ts';
import { getWaitTimeoutMs, type Call } from '../calls/call.ts';
import { isPreviewReadId } from '../calls/preview-reads.ts';
import { isUndecided } from '../calls/preview-state.ts';
import type { Previewer } from './previewer.ts';
import { resolveCallMode, type FactDetails } from './call-facts.ts';
import { computeClaimsFingerprint } from '../calls/claims-fingerprint.ts';
import type { CallStarter } from './claims.ts';
import { createStaffApproval } from './escalation.ts';
import { saveCall } from './save-call.ts';
import { tryJoinStaffQueue } from './staff-queue.ts';
import { getRemainingUndoMs } from '../calls/views.ts';
import { resolveBoundArgsJson } from '../calls/bound-arguments.ts';

export interface Proposal extends Pick<
  Call,
  'id' | 'argsJson' | 'via' | 'tab' | 'replySeq' | 'undoOf' | 'previewOf' | 'addressWarning'
> {
  tool: ResolvedTool;
}

export interface Proposals {
  /**
   * Creates a call in the state that policy gives it, and starts it if the server can run it now. A hidden tool gives
   * a denied call. Throws an `ApiError`, and stores nothing, if the arguments are invalid.
   */
  proposeCall(
    conversation: ConversationTransaction,
    proposal: Proposal,
    context: PolicyContext,
  ): Promise<Call>;
  /** Proposes the undo of `originalCall`, or returns the existing one. Throws an `ApiError` if it can't be undone. */
  undoCall(
    conversation: ConversationTransaction,
    originalCall: Call,
    request: { tool: ResolvedTool | undefined; tab: string },
    context: PolicyContext,
  ): Promise<Call>;
}

const INITIAL_STATE_BY_MODE = {
  auto: 'ready',
  visitor: 'awaiting_visitor',
  staff: 'awaiting_staff',
  never: 'denied',
} as const;

/** Limits one visitor's open calls, since every new event stream and most commands read them all. */
const MAX_OPEN_CALL_BYTES = 1_000_000;

const selectOpenCallSizes = prepareQuery((db, visitorId: string) =>
  db
    .selectFrom('calls')
    .select(['id', sql<number>`octet_length(data)`.as('bytes')])
    .where('visitor_id', '=', visitorId)
    .where('expires_at', 'is not', null),
);

/** If it finds none and `joinsStaffQueue` is true, the request has been counted against the staff queue. */
async function findExceededLimit(
  conversation: ConversationTransaction,
  { via }: Pick<Call, 'via'>,
  joinsStaffQueue: boolean,
): Promise<CallReason | undefined> {
  const { tx, visitorId, requester } = conversation;
  // Preview reads have the same limit, counted apart, so that they never displace a call.
  const openCalls = (await selectOpenCallSizes(tx, visitorId)).filter(
    ({ id }) => isPreviewReadId(id) === (via === 'preview'),
  );
  if (openCalls.length >= MAX_WAITING_CALLS || sumBytes(openCalls) >= MAX_OPEN_CALL_BYTES) return 'too_many';
  return joinsStaffQueue && !(await tryJoinStaffQueue(tx, requester)) ? 'staff_queue_full' : undefined;
}

const HIDDEN_TOOL_MODE: CallMode & FactDetails = { mode: 'never', reason: 'mode' };

export function createProposals(callStarter: CallStarter, previewer: Previewer): Proposals {
  async function proposeCall(
    conversation: ConversationTransaction,
    { tool, ...proposal }: Proposal,
    context: PolicyContext,
  ): Promise<Call> {
    const { now } = conversation;
    const { settings } = await conversation.getSnapshot();
    const hiddenReason = getHiddenReason(settings, tool, context.visitor);
    const isUndo = proposal.via === 'undo';
    if (!hiddenReason && !isUndo) assertValidArguments(tool, proposal.argsJson, conversation);
    const caller = getCaller(conversation, context);
    const boundArgsJson = hiddenReason ? undefined : resolveBoundArgsJson(tool, caller);

    const callMode = hiddenReason
      ? HIDDEN_TOOL_MODE
      : await resolveCallMode(conversation, {
          stage: 'proposal',
          tool,
          call: { ...proposal, boundArgsJson },
          context,
        });
    const { mode } = callMode;
    const denialReason =
      mode === 'never'
        ? (hiddenReason ?? getDenialReason(callMode))
        : await findExceededLimit(conversation, proposal, mode === 'staff' && !isUndo);
    if (denialReason && isUndo)
      throw new ApiError(403, 'forbidden', 'This call can’t be undone at the moment.');
    // Pressing Undo is the visitor's confirmation, and it only reverts what policy already allowed.
    const allowedState = isUndo ? 'ready' : INITIAL_STATE_BY_MODE[mode];
    const state = denialReason ? 'denied' : allowedState;
    const needsStaff = mode === 'staff' && !denialReason;
    const call: Call = {
      conversationId: conversation.id,
      ...proposal,
      boundArgsJson,
      visitorId: conversation.visitorId,
      userId: conversation.userId,
      toolName: tool.name,
      state,
      seq: conversation.allocateSeq(),
      createdAt: now,
      expiresAt: denialReason ? null : now + getWaitTimeoutMs(settings, needsStaff ? 'staff' : 'visitor'),
      kind: tool.kind,
      runsOn: tool.runsOn,
      title: tool.title,
      // The visitor can read the call, and must not learn the description of a hidden tool.
      description: hiddenReason ? '' : tool.description,
      permission: getPermission(tool),
      inputSchema: state === 'awaiting_visitor' || state === 'awaiting_staff' ? tool.inputSchema : undefined,
      fingerprint: tool.getFingerprint(),
      requestFingerprint: tool.getRequestFingerprint?.(),
      claimsFingerprint: computeClaimsFingerprint(tool, caller.claims),
      resumesTurn: proposal.via === 'model',
      staffApproval: needsStaff ? createStaffApproval(conversation, context, callMode.reason) : undefined,
      isConfirmed: isUndo,
      needsConfirmation: state === 'awaiting_visitor',
      isUndoable: tool.isUndoable && !isUndo,
      exceededQuota: callMode.quota,
      reason: denialReason,
      transitions: [
        { state, at: new Date(now).toISOString(), by: 'policy', reason: denialReason ?? callMode.reason },
      ],
    };
    if (isUndecided(call)) await previewer.updateDetails(conversation, call, tool, context);
    await callStarter.advanceCall(conversation, call, context);
    return call;
  }

  return {
    proposeCall,

    async undoCall(conversation, originalCall, { tool, tab }, context) {
      // The ID is derived from the original's, so a call has at most one undo that was not denied.
      const id = computeDigest(`undo ${originalCall.id}${originalCall.deniedUndoCount ?? ''}`);
      const existingUndo = await conversation.calls.find(id);
      if (existingUndo) return existingUndo;
      if (getRemainingUndoMs(originalCall) <= 0 || !tool?.isUndoable)
        throw createConflictError('This call can no longer be undone.');
      originalCall.isUndoable = false;
      await saveCall(conversation, originalCall);
      const { argsJson, id: undoOf } = originalCall;
      return proposeCall(conversation, { id, tool, tab, argsJson, via: 'undo', undoOf }, context);
    },
  };
}
