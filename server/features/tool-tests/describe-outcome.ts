import type { TestResult } from '../../../protocol/admin/tool-tests.ts';
import type { CallOutcome } from '../../../protocol/calls.ts';
import type { ToolKind } from '../../../protocol/policy.ts';
import { getResultBudget } from '../../../protocol/results/fit-result.ts';
import { previewModelText } from '../../../protocol/results/model-text.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { describeCallOutcome } from '../../conversations/calls/call-reports.ts';

/** Returns the text that the model would get for `outcome`, and what the editor needs to preview another mapping. */
export function describeTestOutcome(
  outcome: CallOutcome,
  kind: ToolKind,
  { settings }: Snapshot,
): Pick<TestResult, 'state' | 'modelSees' | 'facts' | 'resultCharacters'> {
  const { state, facts: { httpStatus, totalCount, nextPage } = {} } = outcome;
  const resultCharacters = getResultBudget(settings.limits.historyCharacters);
  const modelSees = describeCallOutcome({ state, result: previewModelText(outcome, kind, resultCharacters) });
  return { state, modelSees, facts: { httpStatus, totalCount, nextPage }, resultCharacters };
}
