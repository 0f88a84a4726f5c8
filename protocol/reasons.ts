import { MAX_WAITING_CALLS } from './limits.ts';
import type { HiddenReason, ModeReason } from './policy.ts';

/** Why a call ended without an outcome from its tool. */
export type CallReason =
  | HiddenReason
  | 'not_allowed'
  | 'over_quota'
  | 'needs_staff'
  | 'rejected'
  | 'changed'
  | 'claims_changed'
  | 'missing'
  | 'withdrawn'
  | 'stopped'
  | 'signed_out'
  | 'mcp_off'
  | 'too_many'
  | 'staff_queue_full'
  | 'superseded'
  | 'restored'
  | 'overdue';

/** Why a call that went to staff can't be approved or started at present. */
export type HoldReason = HiddenReason | 'mcp_off' | 'not_allowed';

/** Each reason in plain English, for owners and the model. Visitors get translated text of their own. */
export const REASON_MESSAGES: Record<ModeReason | CallReason, string> = {
  paused: 'All tools are paused.',
  kill_switch: 'The kill switch is on.',
  disabled: 'The tool is switched off.',
  never: 'The tool’s mode is “never”.',
  sign_in: 'The tool acts as the signed-in visitor, and this visitor is not signed in.',
  missing_claim:
    'The tool’s request needs a claim that the visitor’s token lacks, or that is blank, a list, an object or an inexact number.',
  rule: 'The availability rule does not match this visitor.',
  rule_unknown: 'The availability rule compares a value that is missing or of another type.',
  rule_never: 'The tool’s mode is “never” for every call that this visitor could make.',
  mode: 'The owner chose this mode.',
  permission: 'This is the default mode for the tool’s permission.',
  page_confirm: 'The page asks for confirmation.',
  mode_rule: 'A mode rule matches the call.',
  mode_rule_unknown: 'A stricter mode rule compares a value that is missing or ambiguous, so it applies.',
  step_up: 'The tool needs a recent sign-in, so the visitor confirms.',
  unknown_address: 'The call would send data to an address that the visitor has not seen.',
  over_quota: 'The call would exceed a quota of the tool.',
  not_allowed: 'The site does not allow this call with these arguments.',
  needs_staff: 'The tool now needs staff approval, which this call does not have.',
  rejected: 'A team member rejected it.',
  changed: 'The tool changed while the call waited.',
  claims_changed: 'The visitor’s account or organization changed after the call was requested.',
  missing: 'The tool is no longer there.',
  withdrawn: 'The visitor withdrew it.',
  stopped: 'The visitor stopped the reply.',
  signed_out: 'The visitor signed out.',
  mcp_off: 'The MCP surface was turned off.',
  too_many: `Too many of this visitor’s calls are open already: the limit is ${MAX_WAITING_CALLS}, fewer if they are large.`,
  staff_queue_full: 'Too many requests from this visitor or their address have gone to staff.',
  superseded: 'The call that it would preview was decided, edited or ended first.',
  restored: 'The database was restored from a backup in which this call was open. It may have run since.',
  overdue: 'It started, but no result came back in time.',
};
