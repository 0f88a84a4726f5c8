/** Wraps `task` so that it never runs concurrently. Any number of calls during one run cause one more run. */
export function coalesceCalls(task: () => Promise<void>): () => Promise<void> {
  let currentRun: Promise<void> = Promise.resolve();
  let nextRun: Promise<void> | undefined;
  function startNextRun(): Promise<void> {
    nextRun = undefined;
    currentRun = task();
    return currentRun;
  }
  return () => {
    nextRun ??= currentRun.then(startNextRun, startNextRun);
    return nextRun;
  };
}
