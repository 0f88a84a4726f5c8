import { computed, signal, type ReadonlySignal } from '@preact/signals';
import type { Failure } from '../../protocol/wire/replies.ts';
import { createScopedEffect } from '../platform/effects.ts';
import { getNoticeTimeout } from './failures.ts';

export interface CommandFailure {
  failure: Failure;
  retry?: () => void;
}

/** The one failure that the panel displays. */
export interface FailureNotice {
  /** The connection's problem, or else the failure of the visitor's last command. */
  problem: ReadonlySignal<Failure | undefined>;
  commandFailure: ReadonlySignal<CommandFailure | undefined>;
  /** Displays a command's failure until `clear`, or until `getNoticeTimeout` has passed. */
  show(failure: Failure, retry?: () => void): void;
  clear(): void;
}

export function createFailureNotice(
  connectionProblem: ReadonlySignal<Failure | undefined>,
  lifetimeSignal: AbortSignal,
): FailureNotice {
  const commandFailure = signal<CommandFailure>();

  function clearNotice(): void {
    commandFailure.value = undefined;
  }

  // A command that failed because of the connection's problem may succeed once that problem has ended.
  createScopedEffect(lifetimeSignal, () => {
    const code = connectionProblem.value?.code;
    return () => {
      if (code && commandFailure.peek()?.failure.code === code) clearNotice();
    };
  });

  createScopedEffect(lifetimeSignal, () => {
    const timeoutMs = commandFailure.value && getNoticeTimeout(commandFailure.value.failure);
    if (timeoutMs === undefined) return undefined;
    const timer = setTimeout(clearNotice, timeoutMs);
    return () => clearTimeout(timer);
  });

  return {
    problem: computed(() => connectionProblem.value ?? commandFailure.value?.failure),
    commandFailure,
    show(failure, retry) {
      commandFailure.value = { failure, retry };
    },
    clear: clearNotice,
  };
}
