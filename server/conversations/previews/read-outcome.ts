// Copies the result of a preview read to the call that it previews.
import type { ResultFacts } from '../../../protocol/calls.ts';
import { parseForDisplay } from '../../../protocol/exact-json.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import type { Call } from '../calls/call.ts';
import { resolvePreview } from '../calls/preview-state.ts';
import { buildPreviewFields } from '../records/preview-fields.ts';
import { maskNestedUrlCredentials } from '../records/url-credentials.ts';
import { limitPreviewFields } from './limit-fields.ts';
import { fillQuestion } from './question.ts';
import { getFullArgsJson } from '../calls/bound-arguments.ts';

export interface ReadResult {
  read: Call;
  readTool: ResolvedTool;
  /** The whole mapped and masked result. The read's own row may have only a part of it. */
  data: string | undefined;
  facts: ResultFacts | undefined;
}

/** A result is JSON or plain text. */
function parseRecord(data: string | undefined): unknown {
  try {
    return data && parseForDisplay(data);
  } catch {
    return data;
  }
}

const parseArguments = (call: Call) => parseForDisplay(getFullArgsJson(call)) as JsonObject;

/** Sets the question of `call` for its current arguments. `data` is the result of its preview read. */
export function updateQuestion(call: Call, { questionTemplate }: ResolvedTool, data?: string): void {
  call.question = questionTemplate && fillQuestion(questionTemplate, parseArguments(call), parseRecord(data));
}

/** Updates `call`, a call of `tool`, in memory. A result with nothing to show, such as an empty list, is a failure. */
export function applyReadResult(call: Call, tool: ResolvedTool, result: ReadResult): void {
  const { read, readTool, data, facts = {} } = result;
  const { fields, isTruncated } = limitPreviewFields(
    buildPreviewFields({
      data: parseRecord(data),
      paths: tool.preview?.fields ?? [],
      tool,
      readTool,
      args: parseArguments(call),
      readArgs: parseArguments(read),
    }),
  );
  const isPartial = facts.isTruncated || facts.omissions || facts.partialErrors?.length || facts.nextPage;
  resolvePreview(call, {
    state: fields.length ? 'ready' : 'failed',
    fields: maskNestedUrlCredentials(fields),
    isTruncated: isPartial ? true : isTruncated,
  });
  updateQuestion(call, tool, data);
}

/** Updates `call` in memory for a `read` that ended, if no result was applied. */
export function applyReadFailure(call: Call, read: Call): void {
  const hasFailed = read.state === 'failed' || read.state === 'unknown' || read.state === 'expired';
  resolvePreview(call, {
    state: hasFailed ? 'failed' : 'unavailable',
    fields: [],
    httpStatus: hasFailed ? read.resultDetails?.facts.httpStatus : undefined,
  });
}
