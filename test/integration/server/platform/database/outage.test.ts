import { DatabaseSync } from 'node:sqlite';
import { sql } from 'kysely';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createBackground } from '../../../../../server/platform/background/background.ts';
import { RecoveryPendingError } from '../../../../../server/catalog/catalog.ts';
import { createLogger } from '../../../../../server/platform/logger.ts';
import { createConflictError } from '../../../../../server/platform/errors.ts';
import { sendJson } from '../../../../support/http.ts';
import { POSTGRES_URL } from '../../../../support/postgres.ts';
import { startWithApi } from '../../../../support/tools.ts';
import { waitUntil } from '../../../../support/wait.ts';

const HOUR_MS = 3_600_000;
const createError = (code: string) => Object.assign(new Error(code), { code });

function getSqliteError(statements: string) {
  using database = new DatabaseSync(':memory:');
  try {
    database.exec(statements);
  } catch (error) {
    return error;
  }
  throw new Error(`Expected an error from: ${statements}`);
}

function useFakeTimers(options?: Parameters<typeof vi.useFakeTimers>[0]) {
  vi.useFakeTimers(options);
  onTestFinished(() => {
    vi.useRealTimers();
  });
}

test.each([
  createError('ECONNREFUSED'),
  getSqliteError('pragma max_page_count = 1; create table a (b)'),
  new RecoveryPendingError(),
])('a write that fails for an hour with "$message" is then stored once', async (error) => {
  useFakeTimers();
  const background = createBackground(createLogger('silent'));
  background.runPeriodically(1_000, 'job', async () => {});
  const outageEnd = Date.now() + HOUR_MS;
  let commitCount = 0;
  const stored = background.persist(async () => {
    if (Date.now() < outageEnd) throw error;
    return ++commitCount;
  });
  await vi.advanceTimersByTimeAsync(HOUR_MS + 10_000);
  expect([await stored, commitCount]).toEqual([1, 1]);
});

test.each([
  createConflictError('Already settled'),
  createError('22P05'),
  getSqliteError('create table a (b unique); insert into a values (1), (1)'),
])('a write that fails with "$message" is not retried', async (error) => {
  const write = vi.fn(() => Promise.reject(error));
  await expect(createBackground(createLogger('silent')).persist(write)).rejects.toBe(error);
  expect(write).toHaveBeenCalledOnce();
});

test('a shutdown ends the retries of a write', async () => {
  const background = createBackground(createLogger('silent'));
  const stored = background.track(background.persist(() => Promise.reject(createError('ECONNREFUSED'))));
  await background.drain(0);
  await expect(stored).rejects.toThrow('ECONNREFUSED');
});

test.skipIf(POSTGRES_URL)(
  'a result and a reply that arrive during a long outage are stored before either times out',
  async () => {
    useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
    const { promise: outage, resolve: signalOutage } = Promise.withResolvers<void>();
    const { server, admin, api, model, saveTool, visit } = await startWithApi((_, response) =>
      outage.then(() => sendJson(response, 'sent')),
    );
    const setReadOnly = (value: string) =>
      sql.raw(`pragma query_only = ${value}`).execute(server.services.store.db);
    await saveTool('post', { method: 'POST' });
    const [caller, writer] = [await visit(), await visit()];
    model.enqueueReplies(() => outage.then(() => 'The first reply.'));
    const call = await caller.run('post');
    await writer.send('Hi');
    await waitUntil(() => api.received.length && model.requests.length);

    await setReadOnly('on');
    signalOutage();
    const countLogs = (text: string) => server.logs.filter((line) => line.includes(text)).length;
    await waitUntil(() => countLogs('Could not store a result') === 2);
    vi.setSystemTime(Date.now() + 600_000);
    // By now the retry delay exceeds the interval of the jobs that time out calls and turns.
    await waitUntil(() => countLogs('"task":"turns"') >= 4);
    await setReadOnly('off');

    await caller.waitForCall('succeeded', call.id);
    await writer.waitForReply('The first reply.');
    const { moves, result } = await admin.get(`/calls/${call.id}`);
    expect([moves.map(({ state }) => state), result]).toEqual([['ready', 'running', 'succeeded'], '"sent"']);
    expect(model.requests).toHaveLength(1);
  },
);
