import { computed, signal, type ReadonlySignal } from '@preact/signals';
import { UNDO_WINDOW_MS } from '../../protocol/limits.ts';
import type { CallItem } from '../../protocol/wire/events.ts';
import type { Failure } from '../../protocol/wire/replies.ts';
import { sleep } from '../platform/timeouts.ts';
import type { Transcript } from '../state/transcript.ts';
import type { TurnTracker } from '../state/turn-tracker.ts';
import type { UndoInput } from './handler.ts';
import type { Registry } from './registry.ts';

interface UndoStoreDependencies {
  registry: Registry;
  transcript: Transcript;
  turn: TurnTracker;
  lifetimeSignal: AbortSignal;
}

/** Holds the inputs of `Action.undo`. They are live objects, so only the page that ran a call can undo it. */
export interface UndoStore {
  undoableCallIds: ReadonlySignal<string[]>;
  /** Keeps `input` for `UNDO_WINDOW_MS`. */
  saveUndoInput(call: CallItem, input: UndoInput): void;
  /** Proposes the undo, and records the visitor's consent to one run of it. */
  requestUndo(callId: string): Promise<Failure | undefined>;
  /** Consumes the consent. Returns undefined unless the visitor requested this undo, of this `tool`. */
  takeUndoInput(callId: string, tool: string): UndoInput | undefined;
}

type UndoEntry = UndoInput & { tool: string };

export function createUndoStore({
  registry,
  transcript,
  turn,
  lifetimeSignal,
}: UndoStoreDependencies): UndoStore {
  const entries = signal<ReadonlyMap<string, UndoEntry>>(new Map());
  /** Separate from `entries`, so that an undo requested at the end of the window still runs. */
  const requestedEntries = new Map<string, UndoEntry>();
  const pendingCallIds = new Set<string>();

  function deleteEntry(callId: string): void {
    entries.value = new Map([...entries.value].filter(([id]) => id !== callId));
  }

  return {
    undoableCallIds: computed(() =>
      [...entries.value]
        .filter(([callId, { tool }]) => {
          const item = transcript.getItem(callId);
          return item?.type === 'call' && item.undoMs && registry.getAction(tool)?.undo;
        })
        .map(([callId]) => callId),
    ),
    saveUndoInput({ id, tool }, input) {
      entries.value = new Map(entries.value).set(id, { ...input, tool });
      // `sleep` never rejects.
      void sleep(UNDO_WINDOW_MS, lifetimeSignal).then(() => deleteEntry(id));
    },
    async requestUndo(callId) {
      // The entry stays until `takeUndoInput`, because policy can reject the undo now or deny it before it starts.
      const entry = entries.value.get(callId);
      if (!entry || pendingCallIds.has(callId)) return undefined;
      requestedEntries.set(callId, entry);
      pendingCallIds.add(callId);
      const { error } = await turn.sendCommand('undo', () => ({ call: callId, page: registry.getPage() }));
      pendingCallIds.delete(callId);
      if (error) requestedEntries.delete(callId);
      return error;
    },
    takeUndoInput(callId, tool) {
      const entry = requestedEntries.get(callId);
      requestedEntries.delete(callId);
      deleteEntry(callId);
      return entry?.tool === tool ? entry : undefined;
    },
  };
}
