import { expect, onTestFinished, test } from 'vitest';
import { getUtcDay, readDailyUsage } from '../../../../../server/platform/limits/daily-usage.ts';
import { startAssistant } from '../../../../support/assistant.ts';
import { signToken } from '../../../../support/server.ts';
import { waitUntil } from '../../../../support/wait.ts';

/** What the mock model reports for each reply. */
const TOKENS_PER_REPLY = 110;

async function startPendingReply() {
  const released = Promise.withResolvers<string>();
  onTestFinished(() => released.resolve(''));
  const { model, server, admin, visit } = await startAssistant({ model: () => released.promise });
  const { store, turns } = server.services;
  const visitor = await visit({ identity: await signToken({ sub: '42' }) });
  await visitor.send('Hi');
  await waitUntil(() => model.requests.length);

  async function finishAndReadTokens() {
    released.resolve('Done.');
    await waitUntil(() => !turns.activeRequestCount);
    return (await readDailyUsage(store, { day: getUtcDay(), resource: 'tokens', requester: '' })).total;
  }
  return { model, server, admin, finishAndReadTokens };
}

test('a reply whose lease expired returns its unused tokens', async () => {
  const { model, server, finishAndReadTokens } = await startPendingReply();
  await server.services.store.db.updateTable('conversations').set({ wake_at: 1 }).execute();
  await waitUntil(() => model.requests.length === 2);
  expect(await finishAndReadTokens()).toBe(2 * TOKENS_PER_REPLY);
});

test('a reply whose conversation was erased returns its unused tokens, and logs no error', async () => {
  const { server, admin, finishAndReadTokens } = await startPendingReply();
  const { outputTokens } = (await admin.get('/settings')).limits;
  await admin.delete('/visitor-data?user=42');
  expect(await finishAndReadTokens()).toBeLessThan(outputTokens);
  expect(server.logs.join('')).not.toContain('Background work failed');
});
