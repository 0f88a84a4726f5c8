import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { sendHttp } from '../../../tool-runtime/http/send.ts';
import { DeliveryError, type RequestChannel } from '../../../tool-runtime/relay/channel.ts';

beforeEach(() => {
  vi.useFakeTimers();
});
afterEach(() => {
  vi.useRealTimers();
});

/** Sends a request with 2 retries. Attempt n gets `results[n]`, or the last entry: a status, a response or an error. */
async function sendWithResults(
  method: string,
  results: (number | Response | Error)[],
  isStillAllowed = true,
) {
  const attemptTimes: number[] = [];
  const channel: RequestChannel = {
    secrets: [],
    isStillAllowed: async () => isStillAllowed,
    async fetch() {
      const result = results[attemptTimes.length] ?? results.at(-1)!;
      attemptTimes.push(Date.now());
      if (result instanceof Error) throw result;
      return typeof result === 'number' ? new Response(null, { status: result }) : result;
    },
  };
  const request = { method, url: '/orders', headers: {} };
  const outcome = sendHttp(
    { kind: 'http', request, output: [], timeoutMs: 1_000, retries: 2, idempotent: false },
    channel,
  );
  await vi.runAllTimersAsync();
  return { ...(await outcome), attemptTimes };
}

const createDeliveryError = (unsent: boolean, final: boolean) =>
  new DeliveryError('No connection.', { unsent, final });

test.each([
  ['a read after a 503', 'GET', [503, 200], 'succeeded', 2],
  ['a write after a 503', 'POST', [503], 'failed', 1],
  ['a write after a 502', 'POST', [502], 'unknown', 1],
  ['a write after a 429', 'POST', [429], 'failed', 3],
  ['a write that was not sent', 'POST', [createDeliveryError(true, false), 201], 'succeeded', 2],
  ['a write that may have been sent', 'POST', [createDeliveryError(false, false)], 'unknown', 1],
  ['a read that can never be sent', 'GET', [createDeliveryError(true, true)], 'failed', 1],
])(
  '%s (%s, %j) ends as %s after %i attempts',
  async (_, method, results, expectedState, expectedAttemptCount) => {
    const { state, attemptTimes } = await sendWithResults(method, results);
    expect([state, attemptTimes.length]).toEqual([expectedState, expectedAttemptCount]);
  },
);

test('a retry waits for Retry-After', async () => {
  const response = new Response(null, { status: 429, headers: { 'retry-after': '7' } });
  const { attemptTimes } = await sendWithResults('POST', [response, 200]);
  expect(attemptTimes[1]! - attemptTimes[0]!).toBe(7_000);
});

test('no retry is sent once policy forbids the call', async () => {
  const { state, attemptTimes } = await sendWithResults('GET', [503, 200], false);
  expect([state, attemptTimes.length]).toEqual(['failed', 1]);
});
