// Applies what a page reports from an action's `preview` and `confirm`.
import { truncateText } from '../../../protocol/display/truncate.ts';
import { MAX_QUESTION_LENGTH } from '../../../protocol/limits.ts';
import type { Command } from '../../../protocol/wire/commands.ts';
import type { Call } from '../calls/call.ts';
import { hasEditedArguments } from '../calls/edited-arguments.ts';
import { acceptsPreviewResult, isUndecided, resolvePreview } from '../calls/preview-state.ts';
import { limitPreviewFields } from './limit-fields.ts';

export type PageReport = Pick<Command<'preview'>, 'args' | 'fields' | 'question'>;

/** Discards, in memory, what the page reported for the earlier arguments of `call`. */
export function discardPageReport(call: Call): void {
  if (call.runsOn !== 'page') return;
  call.preview = undefined;
  call.question = undefined;
}

/** Updates `call` in memory, and returns whether it changed. The first report wins, so that all tabs show the same. */
export function applyPageReport(call: Call, { args, fields, question }: PageReport): boolean {
  if (call.runsOn !== 'page' || !isUndecided(call) || hasEditedArguments(call, args)) return false;
  const hasNewPreview = fields !== undefined && acceptsPreviewResult(call);
  if (hasNewPreview)
    resolvePreview(call, { state: fields ? 'ready' : 'failed', ...limitPreviewFields(fields ?? []) });
  const hasNewQuestion = !!question && call.question === undefined;
  if (hasNewQuestion) call.question = truncateText(question, MAX_QUESTION_LENGTH);
  return hasNewPreview || hasNewQuestion;
}
