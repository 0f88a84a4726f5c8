import { expect, test, vi } from 'vitest';
import { createAbility, startAssistant } from '../../../support/assistant.ts';
import { signToken } from '../../../support/server.ts';

test('a re-evaluation logs no error for a conversation that was erased after it was listed', async () => {
  const { server, admin, visit } = await startAssistant();
  const { conversations, ledger } = server.services;
  await (
    await visit({ abilities: [createAbility('ask')], identity: await signToken({ sub: '42' }) })
  ).run('ask');
  const { update } = conversations;
  const spy = vi.spyOn(conversations, 'update').mockImplementationOnce(async (...args) => {
    await admin.delete('/visitor-data?user=42');
    return update(...args);
  });
  await ledger.reevaluateWaitingCalls();
  expect(spy).toHaveBeenCalled();
  expect(server.logs.join('')).not.toContain('Could not re-evaluate');
});
