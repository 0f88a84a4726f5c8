import type { CallOutcome } from '../../../protocol/calls.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import type { Background } from '../../platform/background/background.ts';
import { ApiError, ignoreNotFound } from '../../platform/errors.ts';
import type { Pacer } from '../../platform/limits/pacer.ts';
import type { Requester } from '../../platform/limits/requesters.ts';
import type { StorageBudget } from '../../platform/limits/storage-budget.ts';
import type { Logger } from '../../platform/logger.ts';
import type { Executor, Invocation, RequestFailure } from '../../tools/executors/executor.ts';
import { splitFailureText } from '../../tools/executors/failure-text.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import type { Conversations } from '../conversations.ts';
import { prepareOutcome } from '../results/prepare-result.ts';
import type { ConversationTransaction } from '../transaction.ts';
import type { Identity } from '../visitors/identity.ts';
import { type Call } from '../calls/call.ts';
import { getRetryableTool } from '../calls/evaluate-call.ts';
import { getEvaluationInput } from './reevaluation.ts';
import { settleCall } from './settlement.ts';

export interface ExecutionDependencies {
  toolResolver: ToolResolver;
  conversations: Conversations;
  catalog: Catalog;
  pacer: Pacer;
  storageBudget: StorageBudget;
  background: Background;
  log: Logger;
}

interface ServerClaim {
  executor: Executor;
  invocation: Invocation;
  claimant: string;
  identity: Identity | undefined;
  requester: Requester;
}

/** Runs a claimed call and stores its outcome. It starts after the commit of the claim. */
export async function executeOnServer(
  dependencies: ExecutionDependencies,
  { executor, invocation, claimant, identity, requester }: ServerClaim,
): Promise<void> {
  const { toolResolver, conversations, background, log } = dependencies;
  const withCall = <T>(work: (conversation: ConversationTransaction, call: Call) => Promise<T>) =>
    conversations.update(invocation.conversationId, { identity }, async (conversation) => {
      const call = await conversation.calls.find(invocation.callId);
      return call && work(conversation, call);
    });
  const isStillAllowed = () =>
    withCall(async (conversation, call) => {
      const context = conversation.getPolicyContext();
      return getRetryableTool(call, await getEvaluationInput(toolResolver, conversation, call, context));
    }).then(Boolean, () => false);

  let replyBytes = 0;
  const recordWork = (byteCount: number) => {
    replyBytes += byteCount;
  };
  let hasNoEffect = false;
  const recordNoEffect = () => {
    hasNoEffect = true;
  };
  let failure: Partial<RequestFailure> | undefined;
  const recordFailure = (latest: Partial<RequestFailure>) => {
    failure = latest;
  };
  const outcome = await executor
    .execute({
      ...invocation,
      signal: background.signal,
      isStillAllowed,
      recordWork,
      recordNoEffect,
      recordFailure,
    })
    .catch((error: unknown): CallOutcome => {
      if (error instanceof ApiError) {
        const { result, cause } = splitFailureText(error);
        recordNoEffect();
        recordFailure({ cause });
        return { state: 'failed', result };
      }
      log.error({ err: error, call: invocation.callId }, 'Tool executor threw; the outcome is unknown');
      return { state: 'unknown' };
    });
  const preparedOutcome = {
    ...prepareOutcome(dependencies, outcome, requester, replyBytes),
    hasNoEffect,
    failure,
  };
  await background.persist(() =>
    withCall((conversation, call) =>
      settleCall(dependencies, conversation, call, claimant, preparedOutcome),
    ).catch(ignoreNotFound),
  );
}
