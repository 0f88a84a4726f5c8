import type { CallState } from '../../../protocol/calls.ts';
import { getToolLabel } from '../../../protocol/tools/names.ts';
import type { CallPreview } from '../../../protocol/wire/call-details.ts';
import type { CallItem } from '../../../protocol/wire/events.ts';
import type { Translator } from '../texts/translator.ts';

/** A call's state as its card shows it. Each has a `state_*` text. */
export type DisplayState = CallState | 'held' | 'other_tab';

export const getCallLabel = ({ tool, title }: CallItem): string => getToolLabel({ name: tool, title });

/** `isStalled` means that the tab that owns the call has not started it. */
export function getDisplayState({ state, held, ask }: CallItem, isStalled: boolean): DisplayState {
  if (held) return 'held';
  if (isStalled) return 'other_tab';
  // A call that staff approved can be `ready` and still need the visitor's confirmation.
  return state === 'ready' && ask ? 'awaiting_visitor' : state;
}

/**
 * Returns the reason code and the result to show. An HTTP 401 becomes a reason: `sign_in` if the browser sent the
 * request with the visitor's credentials, and `unavailable` if the server sent it.
 */
export function getDisplayOutcome({
  reason,
  result,
  httpError,
  runsOn,
}: CallItem): Pick<CallItem, 'reason' | 'result'> {
  if (httpError?.status !== 401) return { reason: reason?.replace('kill_switch', 'paused'), result };
  return { reason: runsOn === 'browser' ? 'sign_in' : 'unavailable', result: httpError.body };
}

/** Returns the sentences that say what the call's result lacks, in the visitor's language. */
export function describePartialResult({ partial }: CallItem, { t, language }: Translator): string[] {
  if (!partial) return [];
  const { isShortened, shownCount, totalCount, errors } = partial;
  const formatCount = (count = 0) => count.toLocaleString(language.value);
  const extent = totalCount
    ? t('result_count')
        .replace('{shown}', formatCount(shownCount))
        .replace('{total}', formatCount(totalCount))
    : t('result_partial');
  return [...(errors ? [t('result_errors')] : []), ...(isShortened ? [extent] : [])];
}

/** A preview's state as the dialog shows it. Each has a `preview_*` text. */
export type PreviewState = CallPreview['state'] | 'not_found';

/** `hasTimedOut` means that the dialog has waited for `PREVIEW_WAIT_MS`. */
export function getPreviewState({ state, httpStatus }: CallPreview, hasTimedOut: boolean): PreviewState {
  if (state === 'pending' && hasTimedOut) return 'slow';
  return state === 'failed' && (httpStatus === 404 || httpStatus === 410) ? 'not_found' : state;
}
