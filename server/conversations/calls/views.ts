// Converts calls to the types of the widget protocol and the admin API.
import { omitRepeatedTitle } from '../../../protocol/display/description.ts';
import type { CallView } from '../../../protocol/admin/calls.ts';
import { isWaitingState } from '../../../protocol/calls.ts';
import { parseExact, parseForDisplay } from '../../../protocol/exact-json.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { UNDO_WINDOW_MS } from '../../../protocol/limits.ts';
import type { CallItem } from '../../../protocol/wire/events.ts';
import { getHttpError, getPartialResult, getResultText } from './call-result.ts';
import type { Call } from './call.ts';
import { getCurrentPreview } from './preview-state.ts';

/** Returns 0 or less if `call` can't be undone. */
export function getRemainingUndoMs(call: Call): number {
  if (!call.isUndoable || call.state !== 'succeeded') return 0;
  return Date.parse(call.transitions.at(-1)?.at ?? '') + UNDO_WINDOW_MS - Date.now();
}

/** Returns the call as its visitor sees it. */
export function toCallItem(call: Call): CallItem {
  const undoMs = getRemainingUndoMs(call);
  const { maxAuthAgeSeconds } = call;
  return {
    type: 'call',
    id: call.id,
    seq: call.seq,
    tool: call.toolName,
    title: call.title,
    description: omitRepeatedTitle(call.title, call.description),
    runsOn: call.runsOn,
    permission: call.permission,
    inputSchema: call.inputSchema,
    preview: getCurrentPreview(call, Date.now()),
    question: call.question,
    recordNames: call.recordNames,
    addressWarning: call.addressWarning,
    version: call.version,
    previewOf: call.previewOf,
    state: call.state,
    ask: call.needsConfirmation,
    stepUp:
      maxAuthAgeSeconds && isWaitingState(call.state)
        ? { maxAuthAgeSeconds, serverTime: Date.now() }
        : undefined,
    tab: call.tab,
    via: call.via,
    undoOf: call.undoOf,
    reason: call.reason,
    note: call.staffNote,
    ...(!call.previewOf && {
      result: getResultText(call),
      httpError: getHttpError(call),
      partial: getPartialResult(call),
    }),
    args: parseForDisplay(call.argsJson) as JsonObject,
    boundArgs: call.boundArgsJson ? (parseForDisplay(call.boundArgsJson) as JsonObject) : undefined,
    held: call.holdReason ? true : undefined,
    editable: call.needsConfirmation && !call.staffApproval && !!call.inputSchema,
    undoMs: undoMs > 0 ? undoMs : undefined,
  };
}

function toStepUpView({ maxAuthAgeSeconds, stepUp, stepUpFailureCount = 0 }: Call): CallView['stepUp'] {
  if (!maxAuthAgeSeconds) return null;
  return {
    maxAuthAgeSeconds,
    signedInAt: stepUp ? new Date(stepUp.authTime * 1000).toISOString() : null,
    verifiedAt: stepUp ? new Date(stepUp.verifiedAt).toISOString() : null,
    failureCount: stepUpFailureCount,
  };
}

/** Returns the call as staff and webhooks see it. Serialize it with `stringifyExact`, to keep its numbers exact. */
export function toCallView(call: Call): CallView {
  return {
    id: call.id,
    tool: call.toolName,
    title: call.title,
    kind: call.kind,
    runsOn: call.runsOn,
    permission: call.permission,
    state: call.state,
    via: call.via,
    conversation: call.conversationId,
    visitor: call.visitorId,
    user: call.userId,
    moves: [...call.transitions],
    args: parseExact(call.argsJson) as JsonObject,
    boundArgs: call.boundArgsJson ? (parseExact(call.boundArgsJson) as JsonObject) : undefined,
    proposedArgs: parseExact(call.proposedArgsJson ?? 'null') as JsonObject | null,
    inputSchema: call.inputSchema ?? null,
    preview: getCurrentPreview(call, Date.now()) ?? null,
    question: call.question ?? null,
    recordNames: call.recordNames ?? [],
    previewOf: call.previewOf ?? null,
    reason: call.reason ?? null,
    exceededQuota: call.exceededQuota ?? null,
    addressWarning: call.addressWarning ?? null,
    hold: call.holdReason ?? null,
    ask: call.needsConfirmation,
    stepUp: toStepUpView(call),
    note: call.staffNote ?? null,
    result: getResultText(call) ?? null,
    cause: call.failureCause ?? null,
    httpStatus: call.resultDetails?.facts.httpStatus ?? getHttpError(call)?.status ?? null,
    partial: getPartialResult(call) ?? null,
    approvedBy: call.staffApproval?.approvedBy ?? null,
    createdAt: new Date(call.createdAt).toISOString(),
    expiresAt: call.expiresAt === null ? null : new Date(call.expiresAt).toISOString(),
  };
}
