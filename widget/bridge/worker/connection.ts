import { createParser } from 'eventsource-parser';
import { HEARTBEAT_MS } from '../../../protocol/limits.ts';
import type { ServerEvent } from '../../../protocol/wire/events.ts';
import { parseServerEvent, type ParseProblem } from '../../../protocol/wire/parse.ts';
import type { Failure } from '../../../protocol/wire/replies.ts';
import { OFFLINE, UNREADABLE } from './failures.ts';
import type { Transport } from './transport.ts';

/** The server writes its first event at once, so a stream that stays empty this long is buffered by a proxy. */
const FIRST_EVENT_TIMEOUT_MS = 3_000;
const IDLE_TIMEOUT_MS = HEARTBEAT_MS * 2.5;

/** The body of the `events` command. */
export interface Subscription {
  token: string;
  conversation: string;
  after: number;
  poll: boolean;
}

export interface StreamListeners {
  onEvent(event: ServerEvent): void;
  /** Called after `onEvent` if items of that event were dropped, and instead of it if the whole event was. */
  onParseProblems(problems: ParseProblem[], isEventDropped: boolean): void;
}

export interface StreamEnd {
  error?: Failure;
  /** The stream was aborted because no data arrived in time. */
  isTimedOut?: boolean;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Opens one event stream and reads it until it ends, times out, has an invalid event, or `signal` aborts. */
export async function readEventStream(
  transport: Pick<Transport, 'post'>,
  subscription: Subscription,
  listeners: StreamListeners,
  signal: AbortSignal,
): Promise<StreamEnd> {
  const { poll } = subscription;
  const timeoutController = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let hasInvalidEvent = false;

  function restartTimer(timeoutMs: number) {
    clearTimeout(timer);
    timer = setTimeout(() => timeoutController.abort(), timeoutMs);
  }

  function createSignal() {
    restartTimer(poll ? IDLE_TIMEOUT_MS : FIRST_EVENT_TIMEOUT_MS);
    return AbortSignal.any([signal, timeoutController.signal]);
  }

  const parser = createParser({
    onEvent({ data }) {
      if (hasInvalidEvent || signal.aborted) return;
      const { value: event, problems } = parseServerEvent(parseJson(data));
      // Later events build on a dropped `setup` or `sync`, so the stream can't continue without it.
      hasInvalidEvent = !event && problems.includes('invalid');
      if (event) listeners.onEvent(event);
      if (problems.length) listeners.onParseProblems(problems, !event);
    },
  });

  try {
    const { response, error } = await transport.post('events', subscription, {
      refreshCredentials: !poll,
      createSignal,
    });
    if (error) return timeoutController.signal.aborted ? { isTimedOut: true } : { error };
    const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
    while (!hasInvalidEvent) {
      const { done, value } = await reader.read();
      if (done) return {};
      restartTimer(IDLE_TIMEOUT_MS);
      parser.feed(value);
    }
    return UNREADABLE;
  } catch {
    return timeoutController.signal.aborted ? { isTimedOut: true } : OFFLINE;
  } finally {
    clearTimeout(timer);
    timeoutController.abort();
  }
}
