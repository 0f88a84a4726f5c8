// The text that reports the state of a call to the model or to an MCP client.
import type { CallState } from '../../../protocol/calls.ts';
import { REASON_MESSAGES } from '../../../protocol/reasons.ts';
import { getResultModelText } from './call-result.ts';
import type { Call } from './call.ts';

const STATE_DESCRIPTIONS: Record<CallState, string> = {
  awaiting_visitor:
    'Not run yet: it is waiting for the visitor to confirm it in a dialog. Do not call it again.',
  awaiting_staff:
    'Not run yet: it is waiting for a staff member’s approval. Tell the visitor, and do not call it again.',
  ready: 'Not run yet: it is approved, and is waiting for the visitor’s browser. Do not call it again.',
  running: 'It has started, and its outcome is not known yet. Do not call it again.',
  succeeded: 'It succeeded.',
  failed: 'It failed.',
  unknown:
    'Its outcome is unknown: it may or may not have taken effect. Tell the visitor so, and do not call it again unasked.',
  denied: 'Not run: it was denied.',
  declined: 'Not run: the visitor declined it.',
  expired: 'Not run: it expired while it was waiting.',
  cancelled: 'Not run: it was cancelled.',
};

/** Describes the current state of a call, as its tool result. A success with no remarks is just its result. */
export function describeCallOutcome(call: Pick<Call, 'state'> & Partial<Call>): string {
  const { state, reason } = call;
  const result = getResultModelText(call);
  const remarks = [
    reason && REASON_MESSAGES[reason],
    call.holdReason && 'It is on hold until the site allows this action again.',
    call.proposedArgsJson &&
      `The visitor edited the arguments${call.isConfirmed ? ' before confirming' : ''}, to: ${call.argsJson}`,
    call.staffNote && `Note from staff: ${JSON.stringify(call.staffNote)}`,
  ].filter(Boolean);
  if (state === 'succeeded' && !remarks.length)
    return result === undefined ? 'It succeeded, and returned no value.' : result || '""';
  return [STATE_DESCRIPTIONS[state], ...remarks, ...(result ? [`Result: ${result}`] : [])].join('\n');
}

/** The arguments only identify the call in an update. */
const MAX_SUMMARY_ARGS_LENGTH = 2_000;

/** Tells the model that `call` reached `state`, if its tool result was already sent or the model did not propose it. */
export function summarizeCallUpdate({ via, toolName, argsJson }: Call, state: CallState): string {
  const args =
    argsJson.length > MAX_SUMMARY_ARGS_LENGTH ? `${argsJson.slice(0, MAX_SUMMARY_ARGS_LENGTH)}…` : argsJson;
  if (via === 'undo')
    return `The visitor pressed Undo on the call to ${toolName} with ${args}. The undo is now: ${state}.`;
  if (via === 'model') return `Your earlier call to ${toolName} with ${args} is now: ${state}.`;
  return `The visitor called ${toolName} directly with ${args}. It is now: ${state}.`;
}
