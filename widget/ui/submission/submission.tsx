import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import type { Failure } from '../../../protocol/wire/replies.ts';
import { useUi } from '../context/context.ts';
import { useExpiringFailure } from './expiring-failure.ts';

interface Submission {
  /** Does nothing while a request is pending. `sendRequest` resolves to the failure, if any. */
  submit(sendRequest: () => Promise<Failure | undefined>, onAccepted?: () => void): void;
  isPending: boolean;
  /** An alert that describes the last failure. */
  errorNotice: JSX.Element | undefined;
}

/** Tracks the request of a form or dialog. */
export function useSubmission(): Submission {
  const { describeError } = useUi();
  const isPending = useSignal(false);
  const failure = useExpiringFailure();

  function submit(sendRequest: () => Promise<Failure | undefined>, onAccepted?: () => void) {
    if (isPending.peek()) return;
    isPending.value = true;
    // `sendRequest` reports errors in its result, so the promise can't reject.
    void sendRequest().then((result) => {
      failure.value = result;
      isPending.value = false;
      if (!result) onAccepted?.();
    });
  }

  const errorNotice = failure.value && (
    <p class="warning" role="alert">
      {describeError(failure.value)}{' '}
      {/* Only the message of `invalid_args` is for visitors: it names the field. */}
      {failure.value.code === 'invalid_args' && <bdi lang="en">{failure.value.message}</bdi>}
    </p>
  );
  return { submit, isPending: isPending.value, errorNotice };
}
