// The state machine of a call.
import { isOpenState, NOT_STARTED_STATES, OUTCOME_STATES, type CallState } from '../../../protocol/calls.ts';
import type { ModeReason } from '../../../protocol/policy.ts';
import type { CallReason } from '../../../protocol/reasons.ts';
import type { Call } from './call.ts';

export interface CallTransition {
  state: CallState;
  /** `policy`, `visitor`, `system`, or the team member who decided. */
  actor: string;
  reason?: CallReason;
  /** Why the call goes to staff. It is recorded only in `transitions`. */
  modeReason?: ModeReason;
}

const NEXT_STATES: Partial<Record<CallState, readonly CallState[]>> = {
  // To `unknown` after a restore: the backup does not show whether a waiting call ran later.
  awaiting_visitor: ['ready', 'awaiting_staff', 'unknown', ...NOT_STARTED_STATES],
  awaiting_staff: ['ready', 'unknown', ...NOT_STARTED_STATES],
  // To `ready` when the visitor confirms a call that is already ready.
  ready: ['ready', 'awaiting_staff', 'running', 'unknown', ...NOT_STARTED_STATES],
  running: OUTCOME_STATES,
  // The result arrived after the deadline.
  unknown: ['succeeded', 'failed'],
};

/** Changes the state of `call` in memory, or throws if the transition is invalid. `saveCall` stores the change. */
export function transitionCall(
  call: Call,
  { state, actor, reason, modeReason }: CallTransition,
  now: number,
): void {
  if (!NEXT_STATES[call.state]?.includes(state))
    throw new Error(`Invalid transition of call ${call.id} from "${call.state}" to "${state}".`);
  const changes: Partial<Call> = {
    state,
    reason,
    needsConfirmation: false,
    holdReason: undefined,
    expiresAt: isOpenState(state) ? call.expiresAt : null,
    transitions: [
      ...call.transitions,
      { state, at: new Date(now).toISOString(), by: actor, reason: reason ?? modeReason },
    ],
  };
  Object.assign(call, changes);
}
