// Builds the outcomes that the page reports. Their text goes to the model.
import type { CallOutcome } from '../../protocol/calls.ts';
import { limitBrowserOutcome } from '../../protocol/results/limit-outcome.ts';

/** Converts a value that `JSON.stringify` would lose or throw on. */
function toSerializable(value: unknown): unknown {
  if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value))) return `${value}`;
  if (value instanceof Error) return `${value}`;
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  // Frameworks attach their whole component tree to DOM nodes.
  return value instanceof Node ? `[${value.nodeName}]` : value;
}

export function serializeValue(root: unknown): string | undefined {
  const ancestors: { original: unknown; serializable: unknown }[] = [];
  return JSON.stringify(root, function (this: unknown, _key, original: unknown) {
    while (ancestors.length && ancestors.at(-1)!.serializable !== this) ancestors.pop();
    if (ancestors.some((ancestor) => ancestor.original === original)) return '[Circular]';
    const serializable = toSerializable(original);
    if (typeof serializable === 'object' && serializable) ancestors.push({ original, serializable });
    return serializable;
  });
}

/** The state is `succeeded` even if `result` can't be serialized, because the handler did run. */
export function createSucceededOutcome(result: unknown): CallOutcome {
  try {
    return limitBrowserOutcome({ state: 'succeeded', result: serializeValue(result) });
  } catch {
    return { state: 'succeeded', result: 'It ran, but its result can’t be written as JSON.' };
  }
}

export function createFailedOutcome(error: unknown): CallOutcome {
  let text: string | undefined;
  try {
    const message = (error as Error | undefined)?.message ?? error;
    text = typeof message === 'string' ? message : serializeValue(message);
  } catch {
    // A getter or `toJSON` of `error` threw, so the default text applies.
  }
  return limitBrowserOutcome({ state: 'failed', result: text || 'It failed without saying why.' });
}

export function createNotRunOutcome(reason: string): CallOutcome {
  return { state: 'failed', result: `It was not run. ${reason}` };
}

export function createUnknownOutcome(reason: string): CallOutcome {
  return { state: 'unknown', result: reason };
}
