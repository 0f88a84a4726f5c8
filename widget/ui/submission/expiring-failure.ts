import { effect, useSignal, type Signal } from '@preact/signals';
import { useEffect } from 'preact/hooks';
import type { Failure } from '../../../protocol/wire/replies.ts';
import { getNoticeTimeout } from '../../state/failures.ts';
import { useUi } from '../context/context.ts';

/** Holds a failure for display. It is cleared after its timeout, once `chat.problem` no longer has the same code. */
export function useExpiringFailure(): Signal<Failure | undefined> {
  const { chat } = useUi();
  const failure = useSignal<Failure>();
  const expiredFailure = useSignal<Failure>();

  function startTimeout() {
    const currentFailure = failure.value;
    const timeoutMs = currentFailure && getNoticeTimeout(currentFailure);
    if (timeoutMs === undefined) return;
    const timer = setTimeout(() => {
      expiredFailure.value = currentFailure;
    }, timeoutMs);
    return () => clearTimeout(timer);
  }

  function clearExpiredFailure() {
    const expired = expiredFailure.value;
    if (!expired || chat.problem.value?.code === expired.code) return;
    if (failure.peek() === expired) failure.value = undefined;
    expiredFailure.value = undefined;
  }

  // Not `useSignalEffect`, which would be bundled into the initial chunk.
  useEffect(() => effect(startTimeout), []);
  useEffect(() => effect(clearExpiredFailure), []);

  return failure;
}
