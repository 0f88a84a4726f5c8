// Decides which data of a reply reaches the model, under the tool's `output` and `errorOutput`.
import type { CallOutcome } from '../../protocol/calls.ts';
import { isObject } from '../../protocol/json.ts';
import { WHOLE_ERROR_PATH } from './error-output.ts';
import { getGraphQlStatus } from './graphql.ts';
import type { JsonReply } from './json-reply.ts';
import { hasMatch, mapOutput, resolvePaths } from './mapping.ts';

const UNMAPPABLE_MESSAGE = 'The reply is withheld, because the tool’s output mapping can’t be applied to it.';
const UNMATCHED_MESSAGE = 'The reply is withheld, because no path of the tool’s output mapping matches it.';
const WITHHELD_ERROR_MESSAGE =
  'The reason is withheld, because the tool’s mapping selects no part of the error.';

/** A GraphQL error's message is its reason, so it passes unless `errorOutput` says otherwise. */
const GRAPHQL_ERROR_PATHS = ['errors', 'errors[].message', 'errors[].path'];

export interface OutputMapping {
  output: string[];
  /** If it is absent or empty, `output` applies to errors too. */
  errorOutput?: string[];
}

export interface ReplyContent extends Omit<CallOutcome, 'state'> {
  /** `unmappable`: the mapping selects nothing. `broken`: malformed JSON. `rejected`: the body reports a failure. */
  fault?: 'unmappable' | 'broken' | 'rejected';
}

/** The state after a successful status. A write that was accepted has succeeded, even if its reply is withheld. */
export function getReplyState({ fault }: ReplyContent, isRead: boolean): CallOutcome['state'] {
  if (fault === 'broken') return isRead ? 'failed' : 'unknown';
  return fault === 'rejected' || (fault && isRead) ? 'failed' : 'succeeded';
}

/** Returns the notice that replaces a reply that is not JSON, or undefined if the mapping lets its text through. */
export function withholdText(
  { output, errorOutput }: OutputMapping,
  isError: boolean,
): ReplyContent | undefined {
  if (!isError) return output.length ? { result: UNMAPPABLE_MESSAGE, fault: 'unmappable' } : undefined;
  const isAllowed = errorOutput?.length ? errorOutput.includes(WHOLE_ERROR_PATH) : !output.length;
  return isAllowed ? undefined : { result: WITHHELD_ERROR_MESSAGE };
}

function selectOutput({ json, value }: JsonReply, output: string[]): ReplyContent {
  if (!output.length) return { result: json };
  const paths = resolvePaths(value, output);
  const hasValue = hasMatch(value, paths);
  if (!hasValue && !hasMatch(value, paths, true)) return { result: UNMATCHED_MESSAGE, fault: 'unmappable' };
  // `{"order":null}` says that there is no order, which `{}` would not.
  const result = mapOutput(json, paths, { keepsEmptyParents: !hasValue });
  return result === undefined ? { result: UNMAPPABLE_MESSAGE, fault: 'unmappable' } : { result };
}

/** Returns the selected part of an error as JSON, or undefined if there is none. */
function selectError({ json, value }: JsonReply, { output, errorOutput }: OutputMapping): string | undefined {
  const hasErrorOutput = !!errorOutput?.length;
  if (!hasErrorOutput && !output.length) return json;
  const paths = resolvePaths(value, hasErrorOutput ? errorOutput : output);
  const selected = mapOutput(json, paths, { prefersLongerPaths: hasErrorOutput });
  // A selection without a value, such as `{"errors":[{}]}`, is only punctuation once its keys are removed.
  if (selected && /[^{}[\],]/.test(selected.replace(/"[^"]*":/g, ''))) return selected;
  return errorOutput?.includes(WHOLE_ERROR_PATH) ? json : undefined;
}

function selectPartialContent(reply: JsonReply, output: string[], errorMapping: OutputMapping): ReplyContent {
  const { errors } = JSON.parse(selectError(reply, errorMapping) ?? '{}') as { errors?: unknown[] };
  const partialErrors = errors?.map((error) =>
    isObject(error) && typeof error.message === 'string'
      ? error.message + (Array.isArray(error.path) ? ` (at ${error.path.join('.')})` : '')
      : JSON.stringify(error),
  );
  const content = selectOutput(reply, output.length ? output : ['data', 'extensions']);
  return { ...content, facts: { partialErrors: partialErrors ?? [WITHHELD_ERROR_MESSAGE] } };
}

export interface JsonReplyContext extends OutputMapping {
  /** The status, or MCP's `isError`, reports a failure. */
  isError: boolean;
  /** Whether the tool sends a GraphQL request. */
  isGraphQl?: boolean;
}

export function selectJsonContent(reply: JsonReply, context: JsonReplyContext): ReplyContent {
  const { output, errorOutput, isError, isGraphQl = false } = context;
  const graphQlStatus = getGraphQlStatus(reply.value, isGraphQl);
  if (!graphQlStatus && !isError) return selectOutput(reply, output);
  const needsErrorPaths = graphQlStatus && output.length > 0 && !errorOutput?.length;
  const errorMapping = needsErrorPaths ? { output, errorOutput: GRAPHQL_ERROR_PATHS } : context;
  if (graphQlStatus === 'partial' && !isError) return selectPartialContent(reply, output, errorMapping);
  const isEmpty = /^(\{\}|\[\]|null)$/.test(reply.json);
  return {
    result: isEmpty ? undefined : (selectError(reply, errorMapping) ?? WITHHELD_ERROR_MESSAGE),
    fault: 'rejected',
  };
}
