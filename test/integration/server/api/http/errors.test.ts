import { expect, test } from 'vitest';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { startTestServer } from '../../../../support/server.ts';

test('a validation error has an issue for each field', async () => {
  const { admin } = closeAfterTest(await startTestServer());
  const { status, body } = await admin.request('PUT', '/webhooks/ops', {
    url: 'not a url',
    events: ['nothing'],
  });
  expect([status, body.error.code]).toEqual([400, 'invalid_request']);
  expect(body.error.issues).toEqual([
    { path: 'url', message: expect.any(String) },
    { path: 'events[0]', message: expect.any(String) },
  ]);
});

test('a stale version and a taken name are both conflicts, and only the first has a reason', async () => {
  const { admin } = closeAfterTest(await startTestServer());
  const webhook = { url: 'https://receiver.invalid/', enabled: false };
  const { version } = await admin.put('/webhooks/ops', webhook);
  const getError = async (expectedVersion: number) =>
    (await admin.request('PUT', '/webhooks/ops', { ...webhook, version: expectedVersion })).body.error;
  expect(await getError(version + 1)).toMatchObject({ code: 'conflict', reason: 'stale_version' });
  expect(await getError(0)).toEqual({ code: 'conflict', message: expect.any(String) });
});

test('an unknown route is named without its query', async () => {
  const { url } = closeAfterTest(await startTestServer());
  expect(await (await fetch(`${url}/unknown?token=secret`)).json()).toEqual({
    error: { code: 'not_found', message: 'Route "GET /unknown" not found.' },
  });
});
