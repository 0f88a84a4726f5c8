import type { JSX } from 'preact';
import type { Move } from '../../../protocol/admin/calls.ts';
import type { CallState } from '../../../protocol/calls.ts';
import { REASON_MESSAGES } from '../../../protocol/reasons.ts';
import { Badge, type Tone } from '../../ui/badge.tsx';

export const CALL_STATE_LABELS: Record<CallState, [label: string, tone?: Tone]> = {
  awaiting_visitor: ['Waits for the visitor', 'accent'],
  awaiting_staff: ['Waits for staff', 'accent'],
  ready: ['Ready to run', 'accent'],
  running: ['Running', 'accent'],
  succeeded: ['Succeeded', 'good'],
  failed: ['Failed', 'danger'],
  unknown: ['Outcome unknown', 'warning'],
  denied: ['Denied'],
  declined: ['Declined'],
  expired: ['Expired'],
  cancelled: ['Cancelled'],
};

export const describeReason = (code: string): string =>
  (REASON_MESSAGES as Record<string, string>)[code] ?? code;

/** A transition to `ready` is labelled by its decision, since the call may still have to wait. */
export function describeTransition({ state, by }: Move): string {
  if (state !== 'ready') return CALL_STATE_LABELS[state][0];
  return by === 'policy' ? 'Allowed' : by === 'visitor' ? 'Confirmed' : 'Approved';
}

export const getRejecter = ({ moves }: { moves: Move[] }): string | undefined =>
  moves.find(({ reason }) => reason === 'rejected')?.by;

/** The status fields of a `CallView` or of a transcript's `CallItem`. */
interface CallStatus {
  state: CallState;
  ask?: boolean;
  hold?: string | null;
  held?: boolean;
  approvedBy?: string | null;
}

function getStatusLabel({ state, ask, hold, held, approvedBy }: CallStatus): [name: string, tone?: Tone] {
  if (hold || held) return [state === 'ready' ? 'Approved, on hold' : 'On hold', 'warning'];
  if (state === 'ready' && ask)
    return [`${approvedBy ? 'Approved' : 'Ready'}, waits for the visitor`, 'accent'];
  return CALL_STATE_LABELS[state];
}

export function CallStateBadge(call: CallStatus): JSX.Element {
  const [label, tone] = getStatusLabel(call);
  return <Badge tone={tone}>{label}</Badge>;
}
