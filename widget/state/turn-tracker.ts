import { batch, computed, signal, type ReadonlySignal } from '@preact/signals';
import type { CommandBody } from '../../protocol/wire/commands.ts';
import type { Reply } from '../../protocol/wire/replies.ts';
import type { Result, JsonCommandName } from '../bridge/contract.ts';
import { createScopedEffect } from '../platform/effects.ts';
import type { Composer } from './composer.ts';
import type { FailureNotice } from './failure-notice.ts';
import type { ServerClient } from './server-client.ts';
import type { Session } from './session.ts';
import type { Transcript } from './transcript.ts';

interface TurnTrackerDependencies {
  client: ServerClient;
  composer: Composer;
  notice: FailureNotice;
  session: Session;
  transcript: Transcript;
  lifetimeSignal: AbortSignal;
}

/** Tracks whether this tab takes part in the conversation's current turn. */
export interface TurnTracker {
  /** This tab sent a command, and the turn that followed has not ended. */
  isOwnTurn: ReadonlySignal<boolean>;
  /** An open call belongs to this tab. */
  hasOwnCalls: ReadonlySignal<boolean>;
  /** The number of `sendCommand` calls that await their reply. */
  pendingCommandCount: ReadonlySignal<number>;
  /** Sends a command that makes the turn this tab's. `createBody` is called once the conversation is known. */
  sendCommand<N extends JsonCommandName>(
    name: N,
    createBody: (conversation: string) => CommandBody<N>,
  ): Promise<Result<Reply<N>>>;
}

/** A command's reply can precede its events, so a turn ends only after this long without activity. */
const TURN_END_DELAY_MS = 1_000;

export function createTurnTracker(dependencies: TurnTrackerDependencies): TurnTracker {
  const { client, composer, notice, session, transcript, lifetimeSignal } = dependencies;
  const isOwnTurn = signal(!!session.isOwnTurn);
  const pendingCommandCount = signal(0);
  const hasOwnCalls = computed(() => transcript.openCalls.value.some(({ tab }) => tab === session.tab));

  createScopedEffect(lifetimeSignal, () => {
    const hasActivity =
      transcript.busy.value ||
      hasOwnCalls.value ||
      composer.pendingMessages.value.length ||
      pendingCommandCount.value;
    if (!isOwnTurn.value || hasActivity || !transcript.isSynced.value) return undefined;
    const timer = setTimeout(() => {
      isOwnTurn.value = false;
    }, TURN_END_DELAY_MS);
    return () => clearTimeout(timer);
  });

  return {
    isOwnTurn,
    hasOwnCalls,
    pendingCommandCount,
    async sendCommand<N extends JsonCommandName>(
      name: N,
      createBody: (conversation: string) => CommandBody<N>,
    ) {
      batch(() => {
        notice.clear();
        pendingCommandCount.value++;
        isOwnTurn.value = true;
      });
      const error = await client.connect();
      const reply = error
        ? ({ error } as Result<Reply<N>>)
        : await client.sendCommand(name, createBody(transcript.conversation.value));
      pendingCommandCount.value--;
      return reply;
    },
  };
}
