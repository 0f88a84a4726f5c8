// Runs one model request outside any transaction: it streams the reply, renews the lease, and stores the result.
import type { Conversations } from '../conversations/conversations.ts';
import type { Identity } from '../conversations/visitors/identity.ts';
import type { Background } from '../platform/background/background.ts';
import type { Store, Transaction } from '../platform/database/store.ts';
import { ignoreNotFound } from '../platform/errors.ts';
import type { Requester } from '../platform/limits/requesters.ts';
import { BYTES_PER_TOKEN, type TokenBudget, type TokenReservation } from '../platform/limits/token-budget.ts';
import type { TokenUsage } from '../platform/limits/token-usage.ts';
import type { Logger } from '../platform/logger.ts';
import type { Metrics } from '../platform/metrics.ts';
import type { ModelRequest } from './prompt/model-request.ts';
import { startFailoverAttempt } from './providers/failover.ts';
import type { SelectedModel } from './providers/models.ts';
import { describeModelFailure } from './providers/failures.ts';
import { streamModelReply, type ModelReply } from './providers/stream-reply.ts';
import { createReplyPublisher } from './reply-publisher.ts';
import type { ReplyRecorder } from './reply-recorder.ts';
import type { ModelStep } from './model-step.ts';

export interface StepTiming {
  /** The duration of a lease, and so how long a crashed server blocks a conversation. */
  leaseMs: number;
  /** The longest gap between two chunks of a model's stream. */
  modelIdleTimeoutMs: number;
  /** The longest duration of a model request. */
  modelDeadlineMs: number;
}

export interface StepRunnerDependencies {
  store: Store;
  conversations: Conversations;
  usage: TokenUsage;
  tokenBudget: TokenBudget;
  background: Background;
  log: Logger;
  metrics: Metrics;
  timing: StepTiming;
}

/** A model request whose lease and token reservation are committed. */
interface LeasedStep {
  step: ModelStep;
  model: SelectedModel;
  request: ModelRequest;
  reservation: TokenReservation;
  requester: Requester;
  identity: Identity | undefined;
}

export interface StepRunner {
  /** Resolves when the reply is stored. A model error is stored as a notice, and does not reject. */
  run(leasedStep: LeasedStep): Promise<void>;
  readonly activeCount: number;
}

const RENEWALS_PER_LEASE = 3;

/** For providers that report no usage, so that the daily budget still applies. */
function estimateTokens({ inputBytes }: ModelRequest, reply: ModelReply, wasAborted: boolean) {
  if (!reply.parts.length && !wasAborted) return { input: 0, output: 0 };
  const outputBytes = Buffer.byteLength(JSON.stringify(reply.parts));
  return { input: Math.ceil(inputBytes / BYTES_PER_TOKEN), output: Math.ceil(outputBytes / BYTES_PER_TOKEN) };
}

export function createStepRunner(
  dependencies: StepRunnerDependencies,
  recordReply: ReplyRecorder,
): StepRunner {
  const { store, conversations, usage, tokenBudget, background, log, metrics, timing } = dependencies;
  const activeControllers = new Set<AbortController>();
  background.signal.addEventListener('abort', () => {
    for (const controller of activeControllers) controller.abort();
  });

  /** Never rejects: a failure is returned in the reply's `error`. */
  async function fetchReply(
    { step, model, request, reservation, requester }: LeasedStep,
    controller: AbortController,
    hasFallback: boolean,
  ): Promise<ModelReply> {
    const { signal } = controller;
    const publisher = createReplyPublisher(store, step.conversationId, step);
    const unsubscribe = store.subscribe(`conversation:${step.conversationId}`, ({ type }) => {
      if (type === 'resend') publisher.resend();
      if (type === 'stop') controller.abort();
    });
    try {
      const options = { ...request.options, maxOutputTokens: reservation.maxOutputTokens };
      const startTime = performance.now();
      const reply = await streamModelReply(await model.getClient(), options, {
        signal,
        idleTimeoutMs: timing.modelIdleTimeoutMs,
        deadlineMs: timing.modelDeadlineMs,
        hasFallback,
        requester,
        listener: { onText: publisher.append, onRetract: publisher.retract },
      });
      reply.tokens ??= estimateTokens(request, reply, signal.aborted);
      usage.add(reply.tokens.input, reply.tokens.output);
      const outcome = reply.error ? 'failed' : 'ok';
      metrics.recordModelRequest(
        signal.aborted ? 'stopped' : outcome,
        performance.now() - startTime,
        reply.tokens,
      );
      return reply;
    } catch (error) {
      return { parts: [], error };
    } finally {
      publisher.end();
      unsubscribe();
    }
  }

  /**
   * Records `reply` if the lease is still held, and settles the token reservation in either case. With `shouldFailOver`
   * the step is scheduled again instead, which builds a new request for the fallback model.
   */
  async function storeReply(
    { step, reservation, identity }: LeasedStep,
    reply: ModelReply,
    shouldFailOver: boolean,
  ): Promise<void> {
    const wasAbortedByShutdown = !!reply.error && background.signal.aborted;
    const usedTokens = (reply.tokens?.input ?? 0) + (reply.tokens?.output ?? 0);
    // A transaction that threw may still have committed, and a second settlement would refund twice.
    let mayBeSettled = false;
    async function settleReservation(tx: Transaction): Promise<void> {
      await tokenBudget.settle(tx, reservation, usedTokens);
      mayBeSettled = true;
    }

    await background
      .persist(() =>
        conversations.update(step.conversationId, { identity }, async (conversation) => {
          if (!conversation.turn.hasLease(step.id)) return;
          // Lock order: the catalog, then the usage counters.
          await conversation.getSnapshot();
          // With the lease expired, another server or the next start repeats the request.
          if (wasAbortedByShutdown) conversation.turn.setLeaseExpiry(step.id, conversation.now);
          else if (shouldFailOver && !conversation.turn.state.stopRequested) conversation.turn.repeatStep();
          else await recordReply(conversation, step, reply);
          await settleReservation(conversation.tx);
        }),
      )
      .catch(ignoreNotFound);
    await background.persist(async () => {
      if (!mayBeSettled) await store.transact(settleReservation);
    });
  }

  async function renewLease(step: ModelStep): Promise<void> {
    await conversations
      .update(step.conversationId, {}, ({ turn, now }) => turn.setLeaseExpiry(step.id, now + timing.leaseMs))
      .catch(ignoreNotFound);
  }

  return {
    async run(leasedStep) {
      const { step, model, requester } = leasedStep;
      const controller = new AbortController();
      activeControllers.add(controller);
      const renewalTimer = setInterval(() => {
        void background.run('lease', () => renewLease(step));
      }, timing.leaseMs / RENEWALS_PER_LEASE);
      try {
        const attempt = startFailoverAttempt(dependencies, model, requester);
        const reply = await fetchReply(leasedStep, controller, attempt.hasFallback);
        const wasStopped = controller.signal.aborted;
        if (reply.error && !wasStopped)
          log.warn(
            {
              conversation: step.conversationId,
              model: model.id,
              failure: describeModelFailure(reply.error),
            },
            'Model request failed',
          );
        await storeReply(leasedStep, reply, !wasStopped && attempt.recordReply(reply));
      } finally {
        clearInterval(renewalTimer);
        activeControllers.delete(controller);
      }
    },

    get activeCount() {
      return activeControllers.size;
    },
  };
}
