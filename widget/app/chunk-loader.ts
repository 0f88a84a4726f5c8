import type { Failure } from '../../protocol/wire/replies.ts';
import { onAbort } from '../platform/timeouts.ts';
import type { FailureNotice } from '../state/failure-notice.ts';
import type { Transcript } from '../state/transcript.ts';

interface ChunkLoaderDependencies {
  notice: FailureNotice;
  transcript: Transcript;
  onLoadError(): void;
  lifetimeSignal: AbortSignal;
}

/**
 * Passes an imported module to `useModule`, and resolves to its result. Resolves to undefined if the scope has ended
 * meanwhile, or if the import failed, which displays `CHUNK_LOAD_FAILURE`.
 */
export type LoadChunk = <Module, Value>(
  pendingModule: Promise<Module>,
  useModule: (module: Module) => Value,
) => Promise<Value | undefined>;

export const CHUNK_LOAD_FAILURE: Failure = {
  code: 'offline',
  message: 'A part of the widget could not be loaded.',
};

export function createChunkLoader({
  notice,
  transcript,
  onLoadError,
  lifetimeSignal,
}: ChunkLoaderDependencies): LoadChunk {
  // An update from the server shows that the network is back. Clearing the failure lets the import be retried.
  const unsubscribe = transcript.items.subscribe(() => {
    if (notice.commandFailure.value?.failure === CHUNK_LOAD_FAILURE) notice.clear();
  });
  onAbort(lifetimeSignal, unsubscribe);

  return (pendingModule, useModule) =>
    pendingModule.then(
      (module) => (lifetimeSignal.aborted ? undefined : useModule(module)),
      () => {
        notice.show(CHUNK_LOAD_FAILURE);
        onLoadError();
        return undefined;
      },
    );
}
