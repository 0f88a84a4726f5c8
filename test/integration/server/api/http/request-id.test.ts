import { expect, test, vi } from 'vitest';
import { getRequestId, runWithRequestId } from '../../../../../server/platform/request-context.ts';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { ADMIN_TOKEN, startTestServer } from '../../../../support/server.ts';

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

async function startServer() {
  const server = closeAfterTest(await startTestServer());
  const sendGet = (path: string, headers = {}) =>
    fetch(server.url + path, { headers: { authorization: `Bearer ${ADMIN_TOKEN}`, ...headers } });
  return { server, sendGet };
}

test('JSON responses, errors, redirects and event streams each have a distinct X-Request-Id', async () => {
  const { server, sendGet } = await startServer();
  const responses = [
    await sendGet('/livez'),
    await sendGet('/api/events'),
    await sendGet('/unknown'),
    await fetch(server.url, { redirect: 'manual' }),
  ];
  expect(responses.map(({ status }) => status)).toEqual([200, 200, 404, 302]);
  const requestIds = responses.map(({ headers }) => headers.get('x-request-id'));
  expect(requestIds).toEqual(Array(4).fill(expect.stringMatching(UUID)));
  expect(new Set(requestIds).size).toBe(4);
  await Promise.all(responses.map(async ({ body }) => body?.cancel()));
});

test('a client’s X-Request-Id is kept only if it has at most 64 safe characters', async () => {
  const { sendGet } = await startServer();
  const getAssignedId = async (clientId: string) =>
    (await sendGet('/livez', { 'x-request-id': clientId })).headers.get('x-request-id');
  expect(await getAssignedId('a'.repeat(64))).toBe('a'.repeat(64));
  expect(await getAssignedId('a'.repeat(65))).toMatch(UUID);
  expect(await getAssignedId('a "b"')).toMatch(UUID);
});

test('a 500 names the request id that all log lines of the request have, and hides the cause', async () => {
  const { server, sendGet } = await startServer();
  const { metrics, log } = server.services;
  vi.spyOn(metrics.registry, 'metrics').mockImplementation(async () => {
    log.info('Collecting');
    throw new Error('Private cause');
  });

  for (const response of await Promise.all([sendGet('/metrics'), sendGet('/metrics')])) {
    const requestId = response.headers.get('x-request-id')!;
    const { error } = await response.json();
    expect([response.status, error]).toEqual([
      500,
      { code: 'internal', message: expect.stringContaining(requestId) },
    ]);
    expect(error.message).not.toContain('Private cause');
    const entries = server.logs
      .map((line) => JSON.parse(line))
      .filter((entry) => entry.requestId === requestId);
    expect(entries).toMatchObject([{ msg: 'Collecting' }, { err: { message: 'Private cause' } }]);
  }
});

test('concurrent transactions each keep the id of their own request', async () => {
  const { server } = await startServer();
  const requestIds = ['a', 'b', undefined];
  const readIdInTransaction = () => server.services.store.transact(async () => getRequestId());
  expect(await Promise.all(requestIds.map((id) => runWithRequestId(id, readIdInTransaction)))).toEqual(
    requestIds,
  );
});
