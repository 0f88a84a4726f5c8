import type { CallToolResult } from '@modelcontextprotocol/server';
import { isOpenState } from '../../../protocol/calls.ts';
import { describeCallOutcome } from '../../conversations/calls/call-reports.ts';
import { getPartialResult } from '../../conversations/calls/call-result.ts';
import type { Call } from '../../conversations/calls/call.ts';
import { OUTCOME_TOOL } from './tools.ts';

export const createErrorResult = (text: string): CallToolResult => ({
  content: [{ type: 'text', text }],
  isError: true,
});

function describeCallState(call: Call, instructions = 'Their client has asked them.'): string {
  if (!isOpenState(call.state)) return describeCallOutcome(call);
  return [
    call.needsConfirmation
      ? `Not run yet: it is waiting for the user to confirm it. Do not call it again.\n${instructions}`
      : describeCallOutcome(call),
    ...(call.state === 'running' ? [] : [`It expires at ${new Date(call.expiresAt ?? 0).toISOString()}.`]),
    `For its outcome, call ${OUTCOME_TOOL.name} later with {"call":"${call.id}"}.`,
  ].join('\n');
}

/** Reports the current state of `call`. An open call is not an error, since the client must not retry it. */
export const toCallToolResult = (call: Call, instructions?: string): CallToolResult => ({
  content: [{ type: 'text', text: describeCallState(call, instructions) }],
  isError: !isOpenState(call.state) && call.state !== 'succeeded',
  _meta: { 'syncanix/call': { id: call.id, state: call.state, partial: getPartialResult(call) } },
});
