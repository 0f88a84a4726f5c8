import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { TIME_SLICE_MS } from '../../platform/cooperative-iteration.ts';
import type { ToolSource } from '../tool-source.ts';
import { assignImportance } from './importance.ts';
import { createToolIndex, type ToolIndex } from './tool-index.ts';
import type { ToolProfile } from './tool-profile.ts';

export interface CatalogToolIndex extends ToolIndex {
  /** The tools of each source, most useful first. */
  readonly profilesBySource: ReadonlyMap<string, ToolProfile[]>;
}

/** One index of the catalog, which follows its snapshots by adding and removing the tools that changed. */
export interface CatalogIndex {
  /** Completes the update to `snapshot` without yielding. */
  getIndex(snapshot: Snapshot): CatalogToolIndex;
  /** Continues the update for at most `maxMs`, and returns whether it is complete. */
  tryUpdate(snapshot: Snapshot, maxMs: number): boolean;
  /** Updates in time slices. If another snapshot is requested meanwhile, it continues with that one. */
  update(snapshot: Snapshot, isCancelled?: () => boolean): Promise<void>;
}

export function createCatalogIndex(catalogSource: ToolSource): CatalogIndex {
  const profilesBySource = new Map<string, ToolProfile[]>();
  const index = { ...createToolIndex(), profilesBySource };
  /** The sources whose tools changed since their importance was assigned. */
  const changedSources = new Set<string>();
  let targetSnapshot: Snapshot | undefined;
  let runningUpdate: Promise<void> | undefined;
  let pendingSteps: Iterator<void> | undefined;

  /** Can be abandoned after any step, since the next call starts from the state of the index. */
  function* applyChanges(snapshot: Snapshot): Generator<void> {
    const tools = catalogSource.listTools({ snapshot });
    const currentTools = new Set(tools);
    for (const profile of index.profileByName.values()) {
      if (currentTools.has(profile.tool)) continue;
      changedSources.add(profile.source);
      yield index.remove(profile);
    }
    for (const tool of tools) {
      if (index.profileByName.has(tool.name)) continue;
      changedSources.add(tool.source ?? '');
      yield index.add([tool]);
    }
    if (!changedSources.size) return;
    const currentProfiles = Map.groupBy(
      tools.map(({ name }) => index.profileByName.get(name)!),
      ({ source }) => source,
    );
    for (const source of changedSources) {
      const profiles = currentProfiles.get(source);
      if (profiles) profilesBySource.set(source, yield* assignImportance(profiles));
      else profilesBySource.delete(source);
      changedSources.delete(source);
    }
  }

  function tryUpdate(snapshot: Snapshot, maxMs: number): boolean {
    if (snapshot !== targetSnapshot) pendingSteps = applyChanges(snapshot);
    targetSnapshot = snapshot;
    const deadline = performance.now() + maxMs;
    while (pendingSteps && performance.now() < deadline)
      if (pendingSteps.next().done) pendingSteps = undefined;
    return !pendingSteps;
  }

  async function runUpdate(isCancelled?: () => boolean): Promise<void> {
    try {
      do await yieldToEventLoop();
      while (!isCancelled?.() && !tryUpdate(targetSnapshot!, TIME_SLICE_MS));
    } finally {
      runningUpdate = undefined;
    }
  }

  return {
    tryUpdate,

    getIndex(snapshot) {
      tryUpdate(snapshot, Infinity);
      return index;
    },

    async update(snapshot, isCancelled) {
      if (tryUpdate(snapshot, 0)) return;
      // One loop serves all callers, so that the time slices of many waiting requests don't add up.
      runningUpdate ??= runUpdate(isCancelled);
      await runningUpdate;
    },
  };
}
