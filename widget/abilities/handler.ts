// Calls into the site's own functions, which may return anything, throw or hang.
import type { CallOutcome } from '../../protocol/calls.ts';
import type { JsonObject } from '../../protocol/json.ts';
import { ABILITY_TIMEOUT_MS } from '../../protocol/limits.ts';
import type { Action, PreviewContext, StandardSchema } from '../../protocol/page-api.ts';
import { withTimeout } from '../platform/timeouts.ts';
import { createFailedOutcome, createSucceededOutcome, createUnknownOutcome } from './outcomes.ts';

const PREVIEW_TIMEOUT_MS = 10_000;

/** The two arguments of `Action.undo`. */
export interface UndoInput {
  args: JsonObject;
  result: unknown;
}

export interface CallResult {
  outcome: CallOutcome;
  /** Present if `Action.execute` succeeded. */
  undoInput?: UndoInput;
  /** Present after a timeout. Resolves if the handler ends after all, and then supersedes this result. */
  lateResult?: Promise<CallResult>;
}

export interface HandlerInvocation {
  action: Action;
  callId: string;
  args: JsonObject;
  /** If present, `action.undo` runs instead of `action.execute`. */
  undoInput?: UndoInput;
  /** Its signal is the handler's `context.signal`. */
  controller: AbortController;
}

/** Applies the defaults, transforms and refinements that the server's JSON Schema could not express. */
async function parseArguments(schema: StandardSchema['~standard'], args: JsonObject): Promise<JsonObject> {
  const validation = await schema.validate(args);
  if (!validation.issues) return validation.value;
  const lines = validation.issues.map(({ path = [], message }) => {
    const keys = path.map((segment) => String(typeof segment === 'object' ? segment.key : segment));
    return [keys.join('.'), message].filter(Boolean).join(': ');
  });
  throw new Error(`The arguments are not valid. ${lines.join('; ')}`);
}

/**
 * Calls `callback` with a copy of `args`, parsed as for `action.execute`. Resolves to undefined if it throws or exceeds
 * `PREVIEW_TIMEOUT_MS`, or when `runSignal` aborts.
 */
export async function runPreviewCallback<Value>(
  action: Action,
  args: JsonObject,
  runSignal: AbortSignal,
  callback: (args: JsonObject, context: PreviewContext) => Value,
): Promise<Awaited<Value> | undefined> {
  const timeoutController = new AbortController();
  const signal = AbortSignal.any([runSignal, timeoutController.signal]);

  async function invokeCallback() {
    const schema = action.inputSchema?.['~standard'];
    const argsCopy = structuredClone(args);
    // Awaited even without a schema, so that the callback never runs inside one of the widget's effects.
    const parsedArgs = await (schema ? parseArguments(schema, argsCopy) : argsCopy);
    signal.throwIfAborted();
    return { value: await callback(parsedArgs, { signal }) };
  }

  try {
    const result = await withTimeout(PREVIEW_TIMEOUT_MS, signal, invokeCallback());
    if (!result)
      timeoutController.abort(
        new DOMException(`It did not finish within ${PREVIEW_TIMEOUT_MS} ms.`, 'TimeoutError'),
      );
    return result?.value;
  } catch (error) {
    if (!signal.aborted) console.error(error);
    return undefined;
  }
}

async function invokeHandler(invocation: HandlerInvocation): Promise<CallResult> {
  const { action, callId, args, undoInput, controller } = invocation;
  const { signal } = controller;
  let hasStarted = false;
  try {
    if (undoInput) {
      hasStarted = true;
      return { outcome: createSucceededOutcome(await action.undo!(undoInput.args, undoInput.result)) };
    }
    const schema = action.inputSchema?.['~standard'];
    const parsedArgs = schema ? await parseArguments(schema, args) : args;
    signal.throwIfAborted();
    hasStarted = true;
    const result = await action.execute(parsedArgs, { signal, callId });
    return { outcome: createSucceededOutcome(result), undoInput: { args: parsedArgs, result } };
  } catch (error) {
    // A handler that rejects because it was aborted may have done part of its work.
    if (hasStarted && signal.aborted) {
      return { outcome: createUnknownOutcome(`It was interrupted. ${signal.reason.message}`) };
    }
    return { outcome: createFailedOutcome(error) };
  }
}

/** Resolves to `succeeded` or `failed`, or to `unknown` after `action.timeoutMs` or an abort. Never rejects. */
export async function runHandler(
  invocation: HandlerInvocation,
  lifetimeSignal: AbortSignal,
): Promise<CallResult> {
  const pendingResult = invokeHandler(invocation);
  const timeoutMs = invocation.action.timeoutMs ?? ABILITY_TIMEOUT_MS;
  const result = await withTimeout(timeoutMs, lifetimeSignal, pendingResult);
  if (result) return result;

  const reason = lifetimeSignal.aborted
    ? new DOMException('The page was closed, or the visitor signed out.', 'AbortError')
    : new DOMException(`It did not finish within ${timeoutMs} ms.`, 'TimeoutError');
  invocation.controller.abort(reason);
  return { outcome: createUnknownOutcome(reason.message), lateResult: pendingResult };
}
