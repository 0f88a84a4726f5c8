import { useEffect, useRef, useState } from 'preact/hooks';
import { PREVIEW_WAIT_MS } from '../../../protocol/limits.ts';
import type { Confirmation } from '../../state/chat-model.ts';
import { useUi } from '../context/context.ts';
import { getPreviewState, type PreviewState } from './display-state.ts';

interface PreviewWait {
  /** Confirm is disabled until the preview and the question have arrived, for up to `PREVIEW_WAIT_MS`. */
  isWaiting: boolean;
  previewState: PreviewState | undefined;
}

/** Also announces each change of the preview's state. */
export function usePreviewWait({ call, isQuestionPending }: Confirmation): PreviewWait {
  const { t, announce } = useUi();
  const argsJson = JSON.stringify(call.args);
  const isPending = call.preview?.state === 'pending' || !!isQuestionPending;
  const [timedOutArgsJson, setTimedOutArgsJson] = useState<string>();
  const hasTimedOut = timedOutArgsJson === argsJson;
  const previewState = call.preview && getPreviewState(call.preview, hasTimedOut);

  // The server has the same timeout, but a dropped stream must not disable Confirm for good.
  useEffect(() => {
    setTimedOutArgsJson(undefined);
    if (!isPending) return;
    const timer = setTimeout(() => setTimedOutArgsJson(argsJson), PREVIEW_WAIT_MS);
    return () => clearTimeout(timer);
  }, [argsJson, isPending]);

  const announcedState = useRef(previewState);
  useEffect(() => {
    const isAnnounced = previewState && previewState !== 'pending' && previewState !== announcedState.current;
    if (isAnnounced) announce(t(`preview_${previewState}`));
    announcedState.current = previewState;
  }, [previewState]);

  return { isWaiting: isPending && !hasTimedOut, previewState };
}
