import type { CallOutcome } from '../../../protocol/calls.ts';
import { PREVIEW_WAIT_MS } from '../../../protocol/limits.ts';
import { coalesceCalls } from '../../platform/coalesce.ts';
import { prepareQuery } from '../../platform/database/prepared.ts';
import type { Store } from '../../platform/database/store.ts';
import { createNotFoundError, ignoreNotFound } from '../../platform/errors.ts';
import type { Requester } from '../../platform/limits/requesters.ts';
import type { ConversationAccess } from '../conversations.ts';
import { prepareOutcome, type PreparedOutcome } from '../results/prepare-result.ts';
import type { ConversationTransaction } from '../transaction.ts';
import type { Call } from '../calls/call.ts';
import { StepUpError } from '../calls/step-up.ts';
import { createCallStarter, type CallStarter } from './claims.ts';
import type { ExecutionDependencies } from './server-execution.ts';
import { settleCall } from './settlement.ts';
import { createDecisions, type Decisions } from './decisions.ts';
import { applyPageReport, type PageReport } from '../previews/page-report.ts';
import { readCall } from '../call-repository.ts';
import { acceptsPreviewResult, isPreviewReadPending } from '../calls/preview-state.ts';
import { createPreviewer } from './previewer.ts';
import { saveCall } from './save-call.ts';
import { createProposals, type Proposals } from './proposals.ts';
import { reevaluateOpenCalls } from './reevaluation.ts';
import { recordStepUpFailure } from './step-up-audit.ts';

/**
 * The record of every call. A call is proposed, decided if policy requires it, claimed and settled. Each of these
 * takes a `ConversationTransaction`, so it runs with the conversation locked, atomically with its policy check.
 */
export interface Ledger extends Proposals, Decisions, Pick<CallStarter, 'claimCall'> {
  /** Fits the data of `outcome` for `settleCall`. It is costly, so call it before locking the conversation. */
  prepareOutcome(outcome: CallOutcome, requester: Requester): PreparedOutcome;
  /**
   * Records the outcome of a running call, or a late result for one that is `unknown`. A repeat has no effect. Throws
   * a 409 `ApiError` unless `claimant` started the call.
   */
  settleCall(
    conversation: ConversationTransaction,
    call: Call,
    claimant: string,
    outcome: PreparedOutcome,
  ): Promise<void>;
  /** Stores what the page reports for a call of one of its abilities. See the `preview` command. */
  reportPagePreview(conversation: ConversationTransaction, call: Call, report: PageReport): Promise<void>;
  /** Makes a preview whose read has not ended `slow` for good, so that it stays as a person is about to see it. */
  freezePreview(conversation: ConversationTransaction, call: Call): Promise<void>;
  /**
   * Runs `work` in `Conversations.update` for the conversation of call `id`. Throws the same 404 `ApiError` for a
   * missing call and for another visitor's.
   */
  withCall<T>(
    id: string,
    access: ConversationAccess,
    work: (conversation: ConversationTransaction, call: Call) => Promise<T>,
  ): Promise<T>;
  /** Ends, holds or releases all waiting calls by current policy. A claim checks policy too; this updates the UI. */
  reevaluateWaitingCalls(): Promise<void>;
  /** Ends the calls that are past their deadline: a waiting one as `expired`, a running one as `unknown`. */
  endOverdueCalls(): Promise<void>;
}

export interface LedgerDependencies extends ExecutionDependencies {
  store: Store;
}

/** Low, so that visitors' commands are served between the batches of a re-evaluation. */
const REEVALUATION_BATCH_SIZE = 2;

const selectCallOwner = prepareQuery((db, id: string) =>
  db.selectFrom('calls').select(['conversation_id', 'visitor_id']).where('id', '=', id),
);

export function createLedger(dependencies: LedgerDependencies): Ledger {
  const { store, conversations, toolResolver, background, log } = dependencies;
  const previewer = createPreviewer({
    toolResolver,
    proposeRead: (conversation, read, context) => proposals.proposeCall(conversation, read, context),
    onPending(callId) {
      setTimeout(() => {
        if (!background.isDraining) void background.run('preview', () => publishSlowPreview(callId));
      }, PREVIEW_WAIT_MS).unref();
    },
  });
  const callStarter = createCallStarter(dependencies, previewer);
  const proposals: Proposals = createProposals(callStarter, previewer);

  /** Tells event streams that the preview of the call `id` is slow. Without it, they learn that when they next sync. */
  async function publishSlowPreview(id: string): Promise<void> {
    const storedCall = await readCall(store.db, id);
    if (!storedCall || !acceptsPreviewResult(storedCall)) return;
    await conversations
      .update(storedCall.conversationId, {}, async (conversation) => {
        const call = await conversation.calls.find(id);
        if (call) await saveCall(conversation, call);
      })
      .catch(ignoreNotFound);
  }

  const conversationsWithOpenCalls = store.db
    .selectFrom('calls')
    .select('conversation_id')
    .distinct()
    .where('expires_at', 'is not', null);

  async function reevaluateConversation(id: string): Promise<void> {
    await conversations
      .update(id, {}, (conversation) => reevaluateOpenCalls(toolResolver, previewer, conversation))
      .catch(ignoreNotFound)
      .catch((error: unknown) =>
        log.error({ err: error, conversation: id }, 'Could not re-evaluate waiting calls'),
      );
  }

  async function reevaluateConversations(query: typeof conversationsWithOpenCalls): Promise<void> {
    const ids = (await query.execute()).map((row) => row.conversation_id);
    while (ids.length) await Promise.all(ids.splice(0, REEVALUATION_BATCH_SIZE).map(reevaluateConversation));
  }

  return {
    ...proposals,
    ...createDecisions(toolResolver, callStarter, previewer),
    claimCall: callStarter.claimCall,
    prepareOutcome: (outcome, requester) => prepareOutcome(dependencies, outcome, requester),
    settleCall: (conversation, call, claimant, outcome) =>
      settleCall(dependencies, conversation, call, claimant, outcome),

    async reportPagePreview(conversation, call, report) {
      if (applyPageReport(call, report)) await saveCall(conversation, call);
    },

    async freezePreview(conversation, call) {
      if (!isPreviewReadPending(call)) return;
      call.previewReadId = undefined;
      call.previewSlowAt = conversation.now;
      await saveCall(conversation, call);
    },

    async withCall(id, access, work) {
      const [owner] = await selectCallOwner(store, id);
      if (!owner || (access.caller && owner.visitor_id !== access.caller.visitorId))
        throw createNotFoundError('Call');
      try {
        return await conversations.update(owner.conversation_id, access, async (conversation) => {
          const call = await conversation.calls.find(id);
          if (!call) throw createNotFoundError('Call');
          return work(conversation, call);
        });
      } catch (error) {
        if (error instanceof StepUpError)
          await conversations.update(owner.conversation_id, {}, (conversation) =>
            recordStepUpFailure(conversation, id, error),
          );
        throw error;
      }
    },

    reevaluateWaitingCalls: coalesceCalls(() =>
      reevaluateConversations(conversationsWithOpenCalls.where('state', '!=', 'running')),
    ),

    endOverdueCalls: () =>
      reevaluateConversations(conversationsWithOpenCalls.where('expires_at', '<=', Date.now())),
  };
}
