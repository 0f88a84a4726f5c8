// The costly part of recording an outcome, which is done before the conversation is locked.
import type { CallOutcome, ResultFacts } from '../../../protocol/calls.ts';
import { MAX_RESULT_LENGTH, MAX_STORED_RESULT_LENGTH } from '../../../protocol/limits.ts';
import { fitResult, getResultBudget, type FittedResult } from '../../../protocol/results/fit-result.ts';
import { limitOutcome } from '../../../protocol/results/limit-outcome.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import { BYTES_PER_POINT, type Pacer } from '../../platform/limits/pacer.ts';
import type { Requester } from '../../platform/limits/requesters.ts';
import type { RequestFailure } from '../../tools/executors/executor.ts';

export interface PreparedOutcome {
  state: CallOutcome['state'];
  facts: ResultFacts | undefined;
  /** All that can be stored. */
  data: string | undefined;
  /** The part for the call's row, which cards, webhooks and the audit log show. */
  summary: FittedResult;
  /** The same object as `summary`, unless the model's budget is lower. */
  modelSummary: FittedResult;
  /** The server itself saw that the request was refused or never sent. A browser's report never sets it. */
  hasNoEffect?: boolean;
  /** See `RequestFailure`. */
  failure?: Partial<RequestFailure>;
}

/**
 * Fits the data of `outcome` to each reader, and charges the work to `requester`.
 * @param replyBytes The work of reading the replies from which the server derived `outcome`.
 */
export function prepareOutcome(
  { catalog, pacer }: { catalog: Catalog; pacer: Pacer },
  outcome: CallOutcome,
  requester: Requester,
  replyBytes = 0,
): PreparedOutcome {
  const budget = getResultBudget(catalog.current.settings.limits.historyCharacters);
  const { state, result: data, facts } = limitOutcome(outcome, MAX_STORED_RESULT_LENGTH);
  const summary = fitResult(data ?? '', MAX_RESULT_LENGTH);
  const modelSummary = summary.text.length > budget ? fitResult(data ?? '', budget) : summary;
  const isProcessed = !!facts || modelSummary.text !== (outcome.result ?? '');
  const workBytes = isProcessed
    ? Math.max(replyBytes, outcome.result?.length ?? 0) + (data?.length ?? 0)
    : replyBytes;
  if (workBytes) pacer.charge(requester, workBytes / BYTES_PER_POINT);
  return { state, facts, data, summary, modelSummary };
}
