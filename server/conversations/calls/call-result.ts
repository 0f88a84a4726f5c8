// A call's result as each reader gets it.
import type { PartialResult, ResultFacts } from '../../../protocol/calls.ts';
import { formatStatusLine, parseStatusLine, type HttpError } from '../../../protocol/results/status-line.ts';
import { fitResult, type FittedResult } from '../../../protocol/results/fit-result.ts';
import {
  describeResult,
  formatReadCall,
  getChatReader,
  joinModelText,
} from '../../../protocol/results/model-text.ts';
import { mergeOmissions } from '../../../protocol/results/omissions.ts';
import type { Call } from './call.ts';

/** Returns the text that was frozen for the model when `call` ended. */
export function getResultModelText({ result, resultDetails }: Partial<Call>): string | undefined {
  return joinModelText(resultDetails?.modelNotes, resultDetails?.modelData ?? result);
}

/** Fits the data of `call` to `budget` again, with notes that count against the whole result. For a trimmed history. */
export function shortenResultModelText(call: Call, budget: number): string | undefined {
  const modelText = getResultModelText(call);
  if (!call.result || !modelText || modelText.length <= budget) return modelText;
  const { facts = {}, reduction } = call.resultDetails ?? {};
  const refitted = fitResult(call.result, budget);
  const fitted: FittedResult = {
    text: refitted.text,
    lacksEmptyFields: refitted.lacksEmptyFields || reduction?.lacksEmptyFields,
    hasAbbreviations: refitted.hasAbbreviations || reduction?.hasAbbreviations,
    omissions: mergeOmissions(reduction?.omissions, refitted.omissions),
  };
  return joinModelText(describeResult(fitted, facts, call.kind, getChatReader(call.seq)), fitted.text);
}

/** Whether the model got only a part of the stored data of `call`. */
export const hasUnreadData = ({ resultDetails }: Call): boolean =>
  !!resultDetails?.reduction || resultDetails?.modelData !== undefined;

/** The sentence that stands in for a result that the history leaves out. */
export function describeReadHint({ seq }: Pick<Call, 'seq'>): string {
  return `To read it again, ${formatReadCall(getChatReader(seq))}.`;
}

const getErrorStatus = ({ httpStatus = 0 }: ResultFacts = {}) => (httpStatus >= 300 ? httpStatus : undefined);

/** The `result` of the admin API, webhooks and the widget protocol: the data, after the line of an error status. */
export function getResultText({ kind, result, resultDetails }: Call): string | undefined {
  const status = getErrorStatus(resultDetails?.facts);
  return joinModelText(status === undefined ? undefined : formatStatusLine(kind, status), result);
}

export function getHttpError({ kind, state, result = '', resultDetails }: Call): HttpError | undefined {
  // An earlier release or widget wrote the status into the result. An ability's result is the site's own text.
  if (!resultDetails) return state === 'failed' && kind !== 'ability' ? parseStatusLine(result) : undefined;
  const status = getErrorStatus(resultDetails.facts);
  return status === undefined ? undefined : { status, body: result };
}

/** Returns undefined if `call.result` has all of the data, not counting empty fields and repeats. */
export function getPartialResult({ resultDetails }: Call): PartialResult | undefined {
  if (!resultDetails) return undefined;
  const { facts, reduction, mainList } = resultDetails;
  const omissions = mergeOmissions(facts.omissions, reduction?.omissions);
  const listOmission = omissions.find(({ path, unit }) => unit === 'items' && path === mainList?.path);
  // The count of a truncated reply is only a lower bound.
  const listCount = facts.isTruncated || facts.nextPage ? undefined : listOmission?.totalCount;
  const totalCount = facts.totalCount ?? listCount ?? 0;
  const counts = mainList && mainList.count < totalCount && { shownCount: mainList.count, totalCount };
  const isShortened = !!(omissions.length || facts.isTruncated || facts.nextPage || counts);
  const errors = facts.partialErrors?.length ? facts.partialErrors : undefined;
  return isShortened || errors ? { isShortened, ...counts, errors } : undefined;
}
