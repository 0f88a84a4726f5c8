import { signal } from '@preact/signals';
import type { JsonObject } from '../../protocol/json.ts';
import type { CallItem } from '../../protocol/wire/events.ts';

/** What this page knows about a call, beside the server's `CallItem`. It is in memory only, so no server can set it. */
export interface LocalCallState {
  /**
   * The phases follow one another in this order. A denied claim returns to `unclaimed`, and a granted one ends in
   * `finished`, which is never claimed again.
   */
  phase: 'unclaimed' | 'claiming' | 'executing' | 'reporting' | 'finished';
  /** For a sequential call: the conversation whose other sequential calls wait while this one is active. */
  sequenceKey?: string;
  /** The inputs of the last automatic claim. A denied claim is repeated only after they change. */
  lastClaimInputs?: object;
  /** The server has set `ask` on this call. A later item without `ask` does not lift the requirement. */
  wasConfirmationRequested?: boolean;
  /** The tool and arguments that the visitor confirmed on this page. */
  consent?: { tool: string; args: JsonObject };
  /** The item as it was when confirmed, so that its dialog closes before the stream replaces it. */
  confirmedItem?: CallItem;
  /** The visitor asked to see another tab's call in this tab. */
  isUnderReview?: boolean;
}

/** The gate's state for each call: a reactive map from call id to `LocalCallState`. */
export interface CallStates {
  get(callId: string): LocalCallState;
  /** The calls that are between their claim and the server's acknowledgement of their result. */
  getActive(): LocalCallState[];
  update(callId: string, changes: Partial<LocalCallState>): void;
}

const INITIAL_STATE: LocalCallState = { phase: 'unclaimed' };

export function createCallStates(): CallStates {
  const statesById = signal<ReadonlyMap<string, LocalCallState>>(new Map());
  return {
    get: (callId) => statesById.value.get(callId) ?? INITIAL_STATE,
    getActive: () =>
      [...statesById.value.values()].filter(({ phase }) => phase !== 'unclaimed' && phase !== 'finished'),
    update(callId, changes) {
      const states = new Map(statesById.peek());
      states.set(callId, { ...INITIAL_STATE, ...states.get(callId), ...changes });
      statesById.value = states;
    },
  };
}
