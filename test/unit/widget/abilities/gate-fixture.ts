// A gate with the real registry, transcript and policy, and a mock in place of the server client.
import { signal } from '@preact/signals';
import { onTestFinished, vi } from 'vitest';
import type { Embed } from '../../../../protocol/embed.ts';
import type { Action } from '../../../../protocol/page-api.ts';
import type { CallItem, Setup } from '../../../../protocol/wire/events.ts';
import { createGate } from '../../../../widget/abilities/gate.ts';
import { createRegistry } from '../../../../widget/abilities/registry.ts';
import type { ServerClient } from '../../../../widget/state/server-client.ts';
import { createSession } from '../../../../widget/state/session.ts';
import { createTranscript } from '../../../../widget/state/transcript.ts';
import type { TurnTracker } from '../../../../widget/state/turn-tracker.ts';

type CommandHandler = (body: any) => object | Promise<object>;

/** Advances the fake clock, by default past the frame that precedes a result's report. */
export async function advanceTime(durationMs = 200): Promise<void> {
  await vi.advanceTimersByTimeAsync(durationMs);
}

/** By default the mock server grants every claim, and never updates the transcript. */
function createFixture() {
  vi.useFakeTimers();
  const lifetime = new AbortController();
  onTestFinished(() => {
    lifetime.abort();
    vi.useRealTimers();
  });

  const site = { actions: new Map(), context: {} };
  const registry = createRegistry({ site, options: { server: '' } } as Embed);
  const transcript = createTranscript();
  transcript.reset('conversation');
  const session = createSession('tab');
  const setup = signal<Setup>();
  const bindCount = signal(1);

  function grantClaim({ call: callId, args, claimant }: any, overrides?: Partial<CallItem>) {
    const call = transcript.getItem(callId) as CallItem;
    const grantedCall = { ...call, args: args ?? call.args, ask: false, state: 'running', ...overrides };
    return { granted: !!claimant, call: structuredClone(grantedCall) };
  }

  const handlers: Record<string, CommandHandler> = { claim: grantClaim, decide: grantClaim };
  const sendCommand = vi.fn(async (name: string, body: object) => handlers[name]?.(body) ?? {});
  const client = {
    setup,
    bindCount,
    problem: signal<object>(),
    sendCommand,
    sendBeacon: vi.fn(),
    callWorker: vi.fn(),
  };
  const turn = {
    sendCommand: (name: string, createBody: (conversation: string) => object) =>
      sendCommand(name, createBody('conversation')),
  };

  function setPolicy(policy: Partial<Setup['policy']> = {}): void {
    setup.value = { policy: { killSwitch: false, paused: false, abilities: [], ...policy } } as Setup;
  }

  setPolicy();
  const openPanel = vi.fn();
  const gate = createGate({
    client: client as unknown as ServerClient,
    turn: turn as TurnTracker,
    registry,
    session,
    transcript,
    isPageLoaded: signal(true),
    openPanel,
    lifetimeSignal: lifetime.signal,
  });

  const getCommandBodies = (name: string): any[] =>
    sendCommand.mock.calls.filter(([commandName]) => commandName === name).map(([, body]) => body);

  return {
    gate,
    transcript,
    client,
    session,
    lifetime,
    openPanel,
    handlers,
    grantClaim,
    setPolicy,
    getCommandBodies,
    getOutcomes: () => getCommandBodies('settle').map(({ outcome }) => outcome),
    getDialogIds: () => gate.confirmations.value.map(({ call }) => call.id),
    /** Registers the ability `note`, and returns its mocked `execute`. */
    registerAbility({ execute = () => 'saved', ...fields }: Partial<Action> = {}) {
      const action = {
        name: 'note',
        description: '',
        permission: 'read',
        execute: vi.fn(execute),
        ...fields,
      };
      site.actions.set(action.name, { action });
      registry.refresh();
      return action.execute;
    },
    unregisterAbility() {
      site.actions.delete('note');
      registry.refresh();
    },
    setContext(context: object) {
      site.context = context;
      registry.refresh();
    },
    /** Delivers a call as the event stream does. By default it is a `ready` call of `note`, with the id `call`. */
    receiveCall(fields: Partial<CallItem> = {}) {
      const defaults = {
        type: 'call',
        id: 'call',
        seq: 1,
        tool: 'note',
        runsOn: 'page',
        via: 'model',
        tab: 'tab',
      };
      transcript.mergeItems([
        { ...defaults, args: { text: 'milk' }, state: 'ready', ask: false, ...fields } as CallItem,
      ]);
    },
    /** Holds back the reply to `name` until the returned function is called. */
    delayReply(name: string) {
      const { promise, resolve } = Promise.withResolvers<void>();
      const handler = handlers[name];
      handlers[name] = (body) => promise.then(() => handler?.(body) ?? {});
      return resolve;
    },
  };
}

export type GateFixture = ReturnType<typeof createFixture>;
export const createGateFixture: () => GateFixture = createFixture;
