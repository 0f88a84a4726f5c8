// When a call's preview may still change, and what a person is shown until then.
import type { CallPreview } from '../../../protocol/wire/call-details.ts';
import type { Call } from './call.ts';

/** A `ready` call is undecided if it was automatic and now needs confirmation. */
export const isUndecided = ({ state, needsConfirmation, staffApproval }: Call): boolean =>
  state === 'awaiting_visitor' || state === 'awaiting_staff' || (needsConfirmation && !staffApproval);

export const lacksPreviewResult = ({ preview }: Call): boolean =>
  preview?.state === 'pending' || preview?.state === 'slow';

/** Whether a result may still be stored. After a decision, the preview must stay as it was shown. */
export const acceptsPreviewResult = (call: Call): boolean => isUndecided(call) && lacksPreviewResult(call);

export const isPreviewReadPending = (call: Call): boolean =>
  !!call.previewReadId && acceptsPreviewResult(call);

/** Derives `slow` from the deadline, so that no preview stays `pending` after a crash or a decision. */
export function getCurrentPreview(call: Call, now: number): CallPreview | undefined {
  const { preview, previewSlowAt = 0 } = call;
  const isSlow = preview?.state === 'pending' && (previewSlowAt <= now || !isUndecided(call));
  return isSlow ? { ...preview, state: 'slow' } : preview;
}

/** Invalidates each confirmation that was given for what `call` showed until now. */
export function incrementVersion(call: Call): void {
  call.version = (call.version ?? 0) + 1;
}

/** Replaces a preview that has no result yet, in memory. */
export function resolvePreview(call: Call, result: Omit<CallPreview, 'source'>): void {
  if (!call.preview) return;
  call.preview = { ...result, source: call.preview.source };
  incrementVersion(call);
}

/** Whether a confirmation from `tab` refers to other arguments or another preview than `call` has now. */
export function isConfirmationOutdated(
  call: Call,
  { tab, version }: { tab: string; version?: number },
): boolean {
  const isRetry = call.isConfirmed && call.tab === tab;
  return version !== undefined && version !== (call.version ?? 0) && !isRetry;
}
