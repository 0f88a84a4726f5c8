// Applies the decisions of visitors and staff to waiting calls.
import { isWaitingState } from '../../../protocol/calls.ts';
import type { ErrorCode } from '../../../protocol/errors.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { REASON_MESSAGES, type CallReason } from '../../../protocol/reasons.ts';
import { ApiError, createConflictError } from '../../platform/errors.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import { narrowAddressWarning } from '../addresses/call-warning.ts';
import { getParseCost } from '../addresses/work-budget.ts';
import type { PolicyContext } from '../policy-context.ts';
import type { ConversationTransaction } from '../transaction.ts';
import { assertValidArguments } from './arguments.ts';
import { getDenialReason } from '../calls/call-mode.ts';
import { getWaitTimeoutMs, isOverdue, type Call } from '../calls/call.ts';
import type { CallStarter } from './claims.ts';
import { hasEditedArguments, serializeEditedArguments } from '../calls/edited-arguments.ts';
import { incrementVersion, isConfirmationOutdated } from '../calls/preview-state.ts';
import { discardPageReport } from '../previews/page-report.ts';
import type { Previewer } from './previewer.ts';
import { getMaxAuthAge, verifyStepUp } from '../calls/step-up.ts';
import { resolveCallMode } from './call-facts.ts';
import { tryMoveToStaff } from './escalation.ts';
import { reevaluateCall } from './reevaluation.ts';
import { saveCall } from './save-call.ts';
import { recordStaffDecision } from './staff-queue.ts';
import { transitionCall, type CallTransition } from '../calls/transitions.ts';

const DISMISSAL_TRANSITIONS = {
  decline: { state: 'declined', actor: 'visitor' },
  withdraw: { state: 'cancelled', actor: 'visitor', reason: 'withdrawn' },
  missing: { state: 'cancelled', actor: 'visitor', reason: 'missing' },
} satisfies Record<string, CallTransition>;

/** `missing` is the page's report that the ability is no longer registered. */
export type Dismissal = keyof typeof DISMISSAL_TRANSITIONS;

export interface StaffDecision {
  approve: boolean;
  /** The team member, as the audit log names them. */
  by: string;
  note?: string;
}

export interface Decisions {
  /**
   * Records the visitor's confirmation, with edited `args` if given, and makes `tab` the one that may claim the call.
   * A repeated, late or outdated confirmation has no effect. If the edit changes the preview, the call gets the new
   * arguments and stays unconfirmed. Throws a `StepUpError` if the visitor must sign in again first.
   */
  confirmCall(
    conversation: ConversationTransaction,
    call: Call,
    confirmation: { tab: string; args?: JsonObject; version?: number },
    context: PolicyContext,
  ): Promise<void>;
  /** Ends a waiting call for the visitor. It has no effect on a call that has started or ended. */
  dismissCall(conversation: ConversationTransaction, call: Call, dismissal: Dismissal): Promise<void>;
  /** Throws a 409 `ApiError` if the call no longer awaits staff, or if it is approved while on hold. */
  decideAsStaff(conversation: ConversationTransaction, call: Call, decision: StaffDecision): Promise<void>;
  /** Cancels the waiting calls that match `predicate`. Running ones that match will end without resuming the turn. */
  abandonCalls(
    conversation: ConversationTransaction,
    reason: CallReason,
    predicate: (call: Call) => boolean,
  ): Promise<void>;
}

const isAwaitingStaff = (call: Call): boolean => call.state === 'awaiting_staff';

function recordConfirmation(call: Call, now: number): void {
  // A takeover by another tab is not a new decision, and must not grow `transitions`.
  if (!call.isConfirmed) transitionCall(call, { state: 'ready', actor: 'visitor' }, now);
  call.isConfirmed = true;
  call.needsConfirmation = false;
}

function createEditDeniedError(reason: CallReason & ErrorCode): ApiError {
  return new ApiError(403, reason, REASON_MESSAGES[reason]);
}

export function createDecisions(
  toolResolver: ToolResolver,
  callStarter: CallStarter,
  previewer: Previewer,
): Decisions {
  /**
   * Replaces the arguments, and moves `call` to staff if they need that. Returns whether the preview has changed. If
   * it throws, the call keeps waiting.
   */
  async function editArguments(
    conversation: ConversationTransaction,
    call: Call,
    args: JsonObject,
    context: PolicyContext,
  ): Promise<boolean> {
    const tool = toolResolver.findTool(await conversation.getSnapshot(), context.page, call.toolName);
    if (!tool || call.staffApproval || call.isConfirmed || !call.inputSchema)
      throw createConflictError('The arguments of this call can no longer be changed.');
    const argsJson = serializeEditedArguments(call.argsJson, args);
    assertValidArguments(tool, argsJson, conversation);
    const callMode = await resolveCallMode(conversation, {
      stage: 'edit',
      tool,
      call: { ...call, argsJson },
      context,
    });
    const { mode, reason } = callMode;
    if (mode === 'never') throw createEditDeniedError(getDenialReason(callMode));
    if (mode === 'staff' && !(await tryMoveToStaff(conversation, call, { tool, reason }, context)))
      throw createEditDeniedError('staff_queue_full');
    call.proposedArgsJson ??= call.argsJson;
    call.argsJson = argsJson;
    call.exceededQuota = callMode.quota;
    if (call.addressWarning) {
      conversation.cost.addProcessedBytes(getParseCost(argsJson));
      call.addressWarning = narrowAddressWarning(call.addressWarning, argsJson, tool.inputSchema);
    }
    incrementVersion(call);
    discardPageReport(call);
    return previewer.updateDetails(conversation, call, tool, context);
  }

  return {
    async confirmCall(conversation, call, { tab, args, version }, context) {
      if ((call.state !== 'awaiting_visitor' && call.state !== 'ready') || call.holdReason) return;
      if (call.isConfirmed && !call.needsConfirmation && call.tab === tab && !args) return;
      if (isConfirmationOutdated(call, { tab, version })) return;
      const { tools } = await conversation.getSnapshot();
      verifyStepUp(
        call,
        getMaxAuthAge(call, tools.get(call.toolName)),
        conversation.identity?.claims,
        conversation.now,
      );
      const isEdit = !!args && hasEditedArguments(call, args);
      // A move to staff must not revive a call that has expired, or whose tool has changed or is hidden.
      if (isEdit && (await reevaluateCall(toolResolver, conversation, call, context)).action === 'end')
        return saveCall(conversation, call);
      call.tab = tab;
      const hasNewPreview = isEdit && (await editArguments(conversation, call, args, context));
      if (!isAwaitingStaff(call) && !hasNewPreview) recordConfirmation(call, conversation.now);
      await callStarter.advanceCall(conversation, call, context);
    },

    async dismissCall(conversation, call, dismissal) {
      if (!isWaitingState(call.state)) return;
      // A call with staff approval outlives the page that proposed it.
      if (dismissal === 'missing' && (call.runsOn !== 'page' || call.staffApproval)) return;
      transitionCall(call, DISMISSAL_TRANSITIONS[dismissal], conversation.now);
      await saveCall(conversation, call);
    },

    async decideAsStaff(conversation, call, { approve, by, note }) {
      const { now } = conversation;
      if (call.state !== 'awaiting_staff' || !call.staffApproval)
        throw createConflictError('This call no longer waits for staff: it was decided, withdrawn or ended.');
      if (isOverdue(call, now)) throw createConflictError('This call has expired.');
      call.staffNote = note || undefined;
      // Lock order: the catalog, then the usage counters.
      const { settings } = await conversation.getSnapshot();
      await recordStaffDecision(conversation.tx, call.staffApproval.requester);
      if (approve) {
        call.staffApproval.approvedBy = by;
        call.expiresAt = now + getWaitTimeoutMs(settings, 'staff');
        transitionCall(call, { state: 'ready', actor: by }, now);
      } else {
        transitionCall(call, { state: 'denied', actor: by, reason: 'rejected' }, now);
      }
      await callStarter.advanceCall(conversation, call, conversation.getPolicyContext());
      // Throwing rolls the approval back.
      if (call.holdReason)
        throw createConflictError(
          `This call is on hold, and can’t be approved for now. ${REASON_MESSAGES[call.holdReason]}`,
        );
    },

    async abandonCalls(conversation, reason, predicate) {
      for (const call of (await conversation.calls.listOpen()).filter(predicate)) {
        call.resumesTurn = false;
        if (isWaitingState(call.state))
          transitionCall(call, { state: 'cancelled', actor: 'visitor', reason }, conversation.now);
        await saveCall(conversation, call);
      }
    },
  };
}
