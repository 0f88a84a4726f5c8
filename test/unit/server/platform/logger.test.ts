import { expect, test } from 'vitest';
import { createLogger } from '../../../../server/platform/logger.ts';
import { runWithRequestId } from '../../../../server/platform/request-context.ts';

function createTestLogger() {
  const entries: Record<string, unknown>[] = [];
  return { entries, log: createLogger('info', { write: (line) => entries.push(JSON.parse(line)) }) };
}

test('interleaved requests log their own ids, and a line outside a request has none', async () => {
  const { log, entries } = createTestLogger();
  async function logAfterAwait(message: string) {
    await Promise.resolve();
    log.info(message);
  }
  await Promise.all(['a', 'b'].map((id) => runWithRequestId(id, () => logAfterAwait(id))));
  log.info('job');
  expect(entries.map(({ msg, requestId }) => [msg, requestId])).toEqual([
    ['a', 'a'],
    ['b', 'b'],
    ['job', undefined],
  ]);
});

test('only the type, code, message and stack of an error are logged', () => {
  const { log, entries } = createTestLogger();
  log.error({ err: Object.assign(new TypeError('Failed'), { code: 'E1', body: 'secret' }) }, 'error');
  log.error({ err: 'secret' }, 'string');
  expect(entries.map(({ err }) => err)).toEqual([
    { type: 'TypeError', code: 'E1', message: 'Failed', stack: expect.any(String) },
    { type: 'string' },
  ]);
});
