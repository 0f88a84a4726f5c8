import { sql } from 'kysely';
import { describe, expect, test } from 'vitest';
import { createAbility, startAssistant } from '../../../support/assistant.ts';
import { POSTGRES_URL } from '../../../support/postgres.ts';
import { createId } from '../../../support/visitor.ts';
import { waitUntil } from '../../../support/wait.ts';

describe.runIf(POSTGRES_URL)('two servers on one PostgreSQL', () => {
  async function startServerPair(options = {}) {
    const first = await startAssistant(options);
    const second = await startAssistant({ ...options, dataDir: first.server.dataDir, env: first.server.env });
    const visitor = await second.visit({ abilities: [createAbility('count', { permission: 'read' })] });
    // The stream stays on the second server, and commands go to the first.
    visitor.state.url = first.server.url;
    return { first, second, visitor };
  }

  test('a reply generated on one server streams from the other, including NUL and astral characters', async () => {
    const { first, visitor } = await startServerPair();
    const text = '\u0000\u0001😀'.repeat(3_000);
    const getStreamedText = () =>
      visitor.view.events.reduce(
        (accumulated, event) =>
          event.type === 'delta' && event.offset <= accumulated.length
            ? accumulated.slice(0, event.offset) + event.text
            : accumulated,
        '',
      );
    async function* generateUntilStreamed() {
      yield text;
      await waitUntil(() => getStreamedText() === text);
    }
    first.model.enqueueReplies({ text: generateUntilStreamed() });
    await visitor.send('Hi \u0000');
    await visitor.waitForReply(text);
  });

  test('a kill switch saved on one stops claims on the other, and reaches its widgets', async () => {
    const { first, second, visitor } = await startServerPair();
    const call = await visitor.run('count');
    await first.admin.patch('/settings', { killSwitch: true });
    visitor.state.url = second.server.url;
    expect((await visitor.perform(call)).granted).toBe(false);
    await waitUntil(() => visitor.view.setup.policy.killSwitch);
  });

  test('a turn that outlasts leaseMs keeps its lease', async () => {
    const { first, visitor } = await startServerPair({ timing: { leaseMs: 2_400 } });
    first.model.enqueueReplies(() => new Promise((resolve) => setTimeout(resolve, 5_000, 'Slow.')));
    await visitor.send('Hi');
    await visitor.waitForReply('Slow.');
    expect(first.model.requests).toHaveLength(1);
  });

  test('the servers share the message rate limit', async () => {
    const { first, second, visitor } = await startServerPair();
    await first.admin.patch('/settings', { limits: { messagesPerVisitorMinute: 1 } });
    await second.admin.get('/settings');
    await visitor.send('One');
    visitor.state.url = second.server.url;
    expect((await visitor.request('send', { id: createId(), text: 'Two' })).status).toBe(429);
  });

  test('a stream catches up after its server loses the LISTEN connection', async () => {
    const { first, visitor } = await startServerPair();
    await sql`select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and query = 'listen syncanix'`.execute(
      first.server.services.store.db,
    );
    await visitor.send('Hi');
    await visitor.waitForReply('Done.');
    expect(first.server.logs.join('')).toContain('reconnecting');
  });
});
