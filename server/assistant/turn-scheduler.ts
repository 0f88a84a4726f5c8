// A turn has no loop in memory. Each transaction on a conversation ends in `scheduleTurn`, which starts a model
// request under a lease if a reply is pending. A turn therefore continues from the database alone, on whichever
// server next opens the conversation.
import type { Catalog } from '../catalog/catalog.ts';
import type { Ledger } from '../conversations/ledger/ledger.ts';
import type { ConversationTransaction } from '../conversations/transaction.ts';
import { generateId } from '../platform/digest.ts';
import { ApiError, ignoreNotFound } from '../platform/errors.ts';
import { getUtcDay } from '../platform/limits/daily-usage.ts';
import type { ToolResolver } from '../tools/resolver.ts';
import type { ToolSearch } from '../tools/search/tool-search.ts';
import type { CommandMode } from './command-mode/command-mode.ts';
import type { SemanticSearch } from './embeddings/semantic-search.ts';
import type { EmbeddingTiming } from './embeddings/tool-embeddings.ts';
import type { History } from './prompt/history.ts';
import { loadHistory } from './prompt/load-history.ts';
import { prepareModelRequest } from './prompt/model-request.ts';
import type { ModelRegistry } from './providers/models.ts';
import type { ModelStep } from './model-step.ts';
import { createReplyRecorder } from './reply-recorder.ts';
import { createStepRunner, type StepRunnerDependencies, type StepTiming } from './step-runner.ts';

/** The timeouts that tests shorten. */
export interface Timing extends StepTiming, EmbeddingTiming {
  /** How long the reader of an event stream may lag before the stream is closed. */
  streamStallMs: number;
}

export interface TurnSchedulerDependencies extends StepRunnerDependencies {
  catalog: Catalog;
  toolResolver: ToolResolver;
  search: ToolSearch;
  semanticSearch: SemanticSearch;
  ledger: Ledger;
  models: ModelRegistry;
  commandMode: CommandMode;
}

export interface TurnScheduler {
  /** Takes the lease if a reply is pending, and starts the model request when the transaction commits. */
  scheduleTurn(conversation: ConversationTransaction): Promise<void>;
  /** The number of model requests in flight on this server. */
  readonly activeRequestCount: number;
  /** Loads the provider's module, so that the first visitor does not wait for it. */
  preloadModel(): Promise<void>;
  /** Schedules the conversations whose lease has expired, or whose pending reply is due. */
  resumeOverdueTurns(): Promise<void>;
}

const MAX_RESUMED_TURNS = 200;

export function createTurnScheduler(dependencies: TurnSchedulerDependencies): TurnScheduler {
  const { store, catalog, conversations, models, tokenBudget, commandMode, background, timing } =
    dependencies;
  const stepRunner = createStepRunner(dependencies, createReplyRecorder(dependencies));

  /** Past the token budget, command mode answers a new message. The notice precedes such an answer once a day. */
  async function handleExceededBudget(
    conversation: ConversationTransaction,
    { entries }: History,
  ): Promise<void> {
    // A request that got no reply, such as one whose lease expired, leaves the message unanswered.
    const lastEntry = entries.findLast((entry) => entry.type !== 'assistant' || entry.parts.length > 0);
    const today = getUtcDay();
    if (lastEntry?.type !== 'visitor' || conversation.turn.state.overBudgetDay !== today)
      await conversation.appendEntry({ type: 'notice', code: 'budget_spent' });
    conversation.turn.markOverBudget(today);
    if (lastEntry?.type !== 'visitor') return;
    try {
      await commandMode.answerMessage(conversation, lastEntry.text);
    } catch (error) {
      // This transaction may also be recording an earlier reply, which an `ApiError` must not roll back.
      if (!(error instanceof ApiError)) throw error;
      await conversation.appendEntry({ type: 'notice', code: 'no_match' });
    }
  }

  /** Starts the next model request, unless there is no model, nothing to answer, or a limit is reached. */
  async function startStep(conversation: ConversationTransaction): Promise<void> {
    const { tx, turn, requester, identity } = conversation;
    const snapshot = await conversation.getSnapshot();
    const model = models.selectModel(snapshot, requester);
    if (!model) return;
    const { limits } = snapshot.settings;
    if (turn.state.stepCount >= limits.stepsPerTurn) {
      await conversation.appendEntry({ type: 'notice', code: 'step_limit' });
      return;
    }
    const history = await loadHistory(conversation);
    if (!history.entries.some(({ type }) => type !== 'notice' && type !== 'offer')) return;

    const request = await prepareModelRequest(dependencies, conversation, model, history);
    const reservation = await tokenBudget.reserve(tx, { requester, inputBytes: request.inputBytes, limits });
    if (!reservation) {
      await handleExceededBudget(conversation, history);
      return;
    }

    const id = generateId();
    const seq = conversation.allocateSeq();
    const entryBytes = await conversation.appendEntry(
      { type: 'assistant', parts: [], request: history.record },
      id,
      seq,
    );
    const step: ModelStep = {
      conversationId: conversation.id,
      id,
      seq,
      entryBytes,
      provider: model.config.provider,
      origin: request.origin,
      tab: conversation.activeTab,
      pageReference: conversation.pageReference,
      pageUrl: conversation.page?.url,
      builtInToolNames: request.builtInToolNames,
      describedToolNames: request.describedToolNames,
      history,
    };
    turn.acquireLease({ leaseId: step.id, replySeq: step.seq, expiresAt: conversation.now + timing.leaseMs });
    tx.afterCommit(() => {
      void background.run('turn', () =>
        stepRunner.run({ step, model, request, reservation, requester, identity }),
      );
    });
  }

  return {
    async scheduleTurn(conversation) {
      const { turn, now, isVisitorRevoked } = conversation;
      if (turn.takePendingReply({ now, isVisitorRevoked, isDraining: background.isDraining }))
        await startStep(conversation);
    },

    get activeRequestCount() {
      return stepRunner.activeCount;
    },

    async preloadModel() {
      await models.getActiveModel(catalog.current)?.getClient();
    },

    async resumeOverdueTurns() {
      const rows = await store.db
        .selectFrom('conversations')
        .select('id')
        .where('wake_at', '<=', Date.now())
        .limit(MAX_RESUMED_TURNS)
        .execute();
      // An empty update is enough, since every transaction ends in `scheduleTurn`.
      await Promise.all(rows.map(({ id }) => conversations.update(id, {}, () => {}).catch(ignoreNotFound)));
    },
  };
}
