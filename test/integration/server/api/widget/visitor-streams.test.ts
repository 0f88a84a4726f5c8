import { expect, test, vi } from 'vitest';
import { computeDigest } from '../../../../../server/platform/digest.ts';
import { startAssistant } from '../../../../support/assistant.ts';
import { signToken } from '../../../../support/server.ts';
import { createVisitor, createId } from '../../../../support/visitor.ts';

test('a visitor has at most 32 event streams across conversations', async () => {
  const { visit } = await startAssistant();
  const token = createId();
  await Promise.all(Array.from({ length: 32 }, () => visit({ token })));
  await expect(visit({ token })).rejects.toThrow('for this visitor');
  await visit();
});

test('a reset that revokes nothing publishes no visitor event', async () => {
  const { server } = await startAssistant();
  const visitor = createVisitor(server.url);
  const listener = vi.fn();
  server.services.store.subscribe(`visitor:${computeDigest(visitor.state.token)}`, listener);
  await visitor.sendCommand('reset');
  expect(listener).not.toHaveBeenCalled();

  await visitor.send('Hi');
  listener.mockClear();
  await visitor.sendCommand('reset');
  await visitor.sendCommand('reset');
  expect(listener).toHaveBeenCalledOnce();
});

test('a change of claims is charged for each stream that it notifies', async () => {
  const { server, visit } = await startAssistant();
  const user = { token: createId(), identity: await signToken({ sub: '42' }) };
  const [visitor] = await Promise.all(Array.from({ length: 10 }, () => visit(user)));
  await visitor.send('Hi');
  await visitor.waitForReply('Done.');

  const charge = vi.spyOn(server.services.pacer, 'charge');
  visitor.state.identity = await signToken({ sub: '42', plan: 'pro' });
  await visitor.sendCommand('conversations');
  expect(charge.mock.calls.reduce((sum, [, points]) => sum + points, 0)).toBeGreaterThanOrEqual(10);
});
