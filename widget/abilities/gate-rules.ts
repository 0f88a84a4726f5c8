// The gate's decisions about one call, as pure functions.
import { isDeepEqual } from '../../protocol/rules.ts';
import type { CallItem } from '../../protocol/wire/events.ts';
import type { LocalCallState } from './call-states.ts';
import type { PolicyDecision } from './page-policy.ts';

export interface CallContext {
  call: CallItem;
  localState: LocalCallState;
  /** `call.tab` is this tab. */
  isOwnCall: boolean;
  /** The call is an ability that this page has not registered. */
  isAbilityMissing: boolean;
  /** The page's own policy decision. Undefined unless the call is an ability and a policy is loaded. */
  decision: PolicyDecision['decision'] | undefined;
}

/** The model's abilities run one at a time, because each may depend on the page state that the previous one left. */
export function isSequentialCall(call: CallItem): boolean {
  return call.runsOn === 'page' && call.via === 'model';
}

function isWaitingForBrowser(call: CallItem): boolean {
  return (call.state === 'awaiting_visitor' || call.state === 'ready') && !call.held;
}

/** Whether the call requires confirmation, and this page has none for exactly this tool and these arguments. */
export function isConsentMissing({ call, localState, decision }: CallContext): boolean {
  // The server enforces consent for its own calls, and `UndoStore` for an ability's undo.
  if (call.runsOn === 'server' || (call.undoOf && call.runsOn === 'page')) return false;
  const { consent, wasConfirmationRequested } = localState;
  const isRequired = call.ask || wasConfirmationRequested || decision === 'visitor' || decision === 'staff';
  if (!isRequired) return false;
  return consent?.tool !== call.tool || !isDeepEqual(consent.args, call.args);
}

/** Whether this tab can take over another tab's call. An undo needs the result that only the other tab has. */
export function canResumeCall({ call, isOwnCall, isAbilityMissing }: CallContext): boolean {
  if (isOwnCall || isAbilityMissing || call.undoOf || call.previewOf || !isWaitingForBrowser(call))
    return false;
  return call.ask || call.runsOn !== 'server';
}

export function needsDialog(context: CallContext): boolean {
  const { call, localState, isOwnCall, isAbilityMissing, decision } = context;
  if (call.previewOf) return false;
  if (!isOwnCall) return !!localState.isUnderReview && canResumeCall(context);
  if (!isWaitingForBrowser(call) || isAbilityMissing || decision === 'hidden') return false;
  return localState.confirmedItem !== call && (call.ask || isConsentMissing(context));
}

/** Whether a person has yet to decide a call that policy allows. */
export function isUndecidedCall(context: CallContext): boolean {
  const { call, decision } = context;
  if (decision === 'hidden') return false;
  return call.state === 'awaiting_visitor' || call.state === 'awaiting_staff' || needsDialog(context);
}

/** Whether this page runs the action's `preview` and `confirm` for an undecided call. */
export function canPreviewCall(context: CallContext): boolean {
  const { call, isOwnCall, isAbilityMissing } = context;
  if (call.runsOn !== 'page' || isAbilityMissing || call.held) return false;
  return isOwnCall || needsDialog(context);
}

/**
 * Whether the call may be claimed with no further input from the visitor.
 * @param dialogCallIds The calls whose dialogs this tab shows. It may claim the reads for their previews.
 */
export function isReadyToClaim(context: CallContext, dialogCallIds: readonly string[]): boolean {
  const { call, isOwnCall, isAbilityMissing } = context;
  const isClaimable = isOwnCall || (!!call.previewOf && dialogCallIds.includes(call.previewOf));
  if (!isClaimable || isAbilityMissing || call.state !== 'ready' || call.held) return false;
  return !call.ask && !isConsentMissing(context);
}

/** Whether the call in a claim's reply is the one that was claimed. Its arguments are checked against the consent. */
export function isSameCall(claimed: CallItem, granted: CallItem): boolean {
  return (['id', 'tool', 'runsOn', 'undoOf'] as const).every((key) => claimed[key] === granted[key]);
}
