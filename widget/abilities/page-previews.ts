// Runs an action's `preview` and `confirm` once for a call's arguments, and reports them. The server freezes them.
import { signal, untracked, type ReadonlySignal } from '@preact/signals';
import { isUnsafeToPreview } from '../../protocol/wire/address-warning.ts';
import { MAX_QUESTION_LENGTH } from '../../protocol/limits.ts';
import type { Action } from '../../protocol/page-api.ts';
import type { CommandBody } from '../../protocol/wire/commands.ts';
import type { CallItem } from '../../protocol/wire/events.ts';
import { createScopedEffect } from '../platform/effects.ts';
import { sleep } from '../platform/timeouts.ts';
import type { Confirmation } from '../state/chat-model.ts';
import { getNoticeTimeout } from '../state/failures.ts';
import type { ServerClient } from '../state/server-client.ts';
import { canPreviewCall, isUndecidedCall, type CallContext } from './gate-rules.ts';
import { runPreviewCallback } from './handler.ts';
import { toPreviewFields } from './preview-values.ts';
import type { Registry } from './registry.ts';

interface PagePreviewDependencies {
  client: Pick<ServerClient, 'sendCommand'>;
  registry: Pick<Registry, 'getAction'>;
  lifetimeSignal: AbortSignal;
}

type QuestionState = Pick<Confirmation, 'question' | 'isQuestionPending'>;

/** Returns the question of `call`'s dialog. It is reactive. */
export type GetQuestion = (call: CallItem) => QuestionState;

type Report = Pick<CommandBody<'preview'>, 'fields' | 'question'>;

/** A call that was automatic may get its `preview` only after its dialog has opened. */
const getRunKey = ({ id, args, preview }: CallItem) => JSON.stringify([id, args, !preview]);

const isPreviewAwaited = ({ preview }: CallItem) =>
  preview?.source === 'page' && (preview.state === 'pending' || preview.state === 'slow');

export function runPagePreviews(
  { client, registry, lifetimeSignal }: PagePreviewDependencies,
  contexts: ReadonlySignal<CallContext[]>,
): GetQuestion {
  const controllersByKey = new Map<string, AbortController>();
  /** This page's questions, which are displayed before the server has echoed them. */
  const questionsByKey = signal<ReadonlyMap<string, QuestionState>>(new Map());

  function setQuestion(key: string, state?: QuestionState): void {
    const questions = new Map(questionsByKey.peek());
    if (state) questions.set(key, state);
    else questions.delete(key);
    questionsByKey.value = questions;
  }

  /** Retries a transient failure until `runSignal` aborts. Resolves to false if the server rejects the report. */
  async function sendReport(
    { id, args }: CallItem,
    report: Report,
    runSignal: AbortSignal,
  ): Promise<boolean> {
    while (!runSignal.aborted) {
      const { error } = await client.sendCommand('preview', { call: id, args, ...report });
      const retryDelayMs = error && getNoticeTimeout(error);
      if (!retryDelayMs) return !error;
      await sleep(retryDelayMs, runSignal);
    }
    return true;
  }

  async function reportFields(call: CallItem, action: Action, runSignal: AbortSignal): Promise<void> {
    const isAllowed = action.preview && !isUnsafeToPreview(call.addressWarning);
    const fields =
      isAllowed &&
      (await runPreviewCallback(action, call.args, runSignal, async (args, context) =>
        toPreviewFields(await action.preview!(args, context)),
      ));
    const isAccepted = fields && (await sendReport(call, { fields }, runSignal));
    if (!isAccepted) await sendReport(call, { fields: null }, runSignal);
  }

  async function reportQuestion(call: CallItem, action: Action, runSignal: AbortSignal): Promise<void> {
    const key = getRunKey(call);
    setQuestion(key, { isQuestionPending: true });
    const result = await runPreviewCallback(action, call.args, runSignal, (args, context) =>
      typeof action.confirm === 'function' ? action.confirm(args, context) : action.confirm,
    );
    if (runSignal.aborted) return;
    const question = typeof result === 'string' ? result : undefined;
    setQuestion(key, { question });
    if (question) await sendReport(call, { question: question.slice(0, MAX_QUESTION_LENGTH + 1) }, runSignal);
  }

  function startRun(call: CallItem): void {
    const action = registry.getAction(call.tool)!;
    const controller = new AbortController();
    controllersByKey.set(getRunKey(call), controller);
    const runSignal = AbortSignal.any([lifetimeSignal, controller.signal]);
    if (isPreviewAwaited(call)) reportFields(call, action, runSignal).catch(console.error);
    const mayAsk = typeof action.confirm !== 'function' || !isUnsafeToPreview(call.addressWarning);
    if (!call.question && action.confirm && mayAsk)
      reportQuestion(call, action, runSignal).catch(console.error);
  }

  createScopedEffect(lifetimeSignal, () => {
    // A run outlives the action's registration, which a component may replace while it renders.
    const undecidedCalls = contexts.value.filter(isUndecidedCall);
    const contextsByKey = new Map(undecidedCalls.map((context) => [getRunKey(context.call), context]));
    for (const [key, controller] of controllersByKey) {
      if (contextsByKey.has(key)) continue;
      controllersByKey.delete(key);
      setQuestion(key);
      // Outside the effect, because abort listeners may call back into the widget.
      queueMicrotask(() => controller.abort());
    }
    for (const [key, context] of contextsByKey) {
      if (!controllersByKey.has(key) && canPreviewCall(context)) untracked(() => startRun(context.call));
    }
  });

  return (call) =>
    call.question ? { question: call.question } : { ...questionsByKey.value.get(getRunKey(call)) };
}
