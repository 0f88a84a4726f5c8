import { expect, test, vi } from 'vitest';
import { getToolSearchPoints } from '../../../../server/platform/limits/pacer.ts';
import { createAbility, startAssistant } from '../../../support/assistant.ts';
import { createId } from '../../../support/visitor.ts';

const abilities = Array.from({ length: 128 }, (_, index) =>
  createAbility(`action_${index}`, { description: 'word '.repeat(70) }),
);

test.each(['search', 'send'])('%s in command mode is charged for indexing the abilities', async (name) => {
  const { server, visit } = await startAssistant({ model: false });
  const visitor = await visit();
  await visitor.send('Hi');
  visitor.state.page.abilities = abilities;
  await visitor.sendCommand('page');

  const spies = (['acquire', 'charge'] as const).map((method) => vi.spyOn(server.services.pacer, method));
  await visitor.sendCommand(name, { id: createId(), text: 'word', query: 'word' });
  const charges = spies.flatMap(({ mock }) => mock.calls.map(([, points]) => points));
  expect(Math.max(...charges)).toBeGreaterThanOrEqual(getToolSearchPoints(JSON.stringify(abilities)));
});

test('text that is slow to segment costs more for its length, up to the limit on indexed text', () => {
  const texts = ['a'.repeat(4_000), '单'.repeat(4_000), 'a'.repeat(400_000)];
  expect(texts.map(getToolSearchPoints)).toEqual([4, 24, 48]);
});

test('all searches in one reply of the model share one list of tools, and so one index', async () => {
  const { model, server, admin, visit } = await startAssistant();
  await admin.put('/tools/stock', {
    kind: 'http',
    description: 'Stock.',
    request: { method: 'GET', url: '/stock' },
  });
  const searchSpy = vi.spyOn(server.services.search, 'rankTools');
  model.enqueueReplies({ calls: Array(5).fill({ name: 'search-tools', args: { query: 'stock' } }) });
  const visitor = await visit({ abilities });
  await visitor.send('Hi');
  await visitor.waitForReply('Done.');
  const lists = searchSpy.mock.calls.flatMap(([request]) =>
    request.messages[0] === 'stock' ? [request.abilities] : [],
  );
  expect(lists).toHaveLength(5);
  expect(new Set(lists).size).toBe(1);
});
