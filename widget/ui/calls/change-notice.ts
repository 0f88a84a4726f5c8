import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { CallItem } from '../../../protocol/wire/events.ts';
import { useUi } from '../context/context.ts';

interface ChangeNotice {
  /** The dialog must say that the call has changed, and needs another confirmation. */
  hasChanged: boolean;
  /** Records that Confirm did not fail. A dialog that is still open with a later version was not confirmed. */
  recordConfirm(): void;
}

/** Calls `onArgsChange` when an edit that needs a new preview has replaced the arguments without confirming them. */
export function useChangeNotice({ args, version = 0 }: CallItem, onArgsChange: () => void): ChangeNotice {
  const { t, announce } = useUi();
  const argsJson = JSON.stringify(args);
  const lastArgsJson = useRef(argsJson);
  const [hasNewArgs, setHasNewArgs] = useState(false);
  const [confirmedVersion, setConfirmedVersion] = useState(Infinity);
  const hasChanged = hasNewArgs || confirmedVersion < version;

  useLayoutEffect(() => {
    if (lastArgsJson.current !== argsJson) {
      lastArgsJson.current = argsJson;
      setHasNewArgs(true);
      onArgsChange();
    }
    if (hasChanged) announce(t('confirm_again'));
  }, [argsJson, hasChanged]);

  return { hasChanged, recordConfirm: () => setConfirmedVersion(version) };
}
