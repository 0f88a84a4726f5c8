import { expect } from 'vitest';
import { createAbility, closeAfterTest } from '../../../../support/assistant.ts';
import { sendJson } from '../../../../support/http.ts';
import { createToolCallReply } from '../../../../support/model.ts';
import { startTestServer, type TestServer } from '../../../../support/server.ts';
import { startWithApi } from '../../../../support/tools.ts';
import { createVisitor } from '../../../../support/visitor.ts';
import { waitUntil } from '../../../../support/wait.ts';

/** Starts an assistant with one call in `awaiting_visitor` and one in `awaiting_staff`. */
export async function startWithOpenCalls(env: object = {}) {
  const assistant = await startWithApi((_, response) => sendJson(response, {}), { env });
  const { server, api, model, saveTool, visit } = assistant;
  await saveTool('post', { method: 'POST', url: '/post' });
  await saveTool('remove', { method: 'DELETE', url: '/remove', mode: 'visitor' });
  await saveTool('refund', { method: 'POST', url: '/refund', mode: 'staff' });
  const visitor = await visit({ abilities: [createAbility('count', { permission: 'read', undo: true })] });
  const [removal, refund] = [await visitor.run('remove'), await visitor.run('refund')];
  const { token, conversation, tab, page } = visitor.state;
  const connectVisitor = ({ url }: TestServer) => createVisitor(url, { token, conversation, tab, page });
  const getCalls = (target: TestServer) =>
    Promise.all([removal, refund].map(({ id }) => target.admin.get(`/calls/${id}`)));

  return {
    ...assistant,
    visitor,
    removal,
    refund,
    connectVisitor,

    startServer: async (dataDir = server.dataDir, extraEnv: object = {}) =>
      closeAfterTest(await startTestServer({ dataDir, env: { ...server.env, ...extraEnv } })),

    /** Starts a turn, and returns a function that makes the model reply with a call to `post`. */
    async startTurn() {
      const { promise, resolve } = Promise.withResolvers<void>();
      model.enqueueReplies(() => promise.then(() => createToolCallReply('post')));
      await visitor.send('Post it');
      await waitUntil(() => model.requests.length);
      return resolve;
    },

    async runOpenCalls(target = server) {
      await connectVisitor(target).decide(removal, 'confirm');
      await target.admin.post(`/calls/${refund.id}/approve`);
      await waitUntil(async () => (await getCalls(target)).every(({ state }) => state === 'succeeded'));
    },

    /** Asserts that the open calls ended as `unknown`, and that deciding them after unpausing runs nothing. */
    async expectRecovered(target: TestServer) {
      const requestCount = api.received.length;
      await target.services.catalog.refresh();
      expect((await target.admin.get('/settings')).paused).toBe(true);
      expect(await listAlertKinds(target)).toEqual(['restored']);
      const outcome = { state: 'unknown', reason: 'restored' };
      expect(await getCalls(target)).toMatchObject([outcome, outcome]);

      await target.admin.patch('/settings', { paused: false });
      expect(await connectVisitor(target).decide(removal, 'confirm')).toMatchObject(outcome);
      expect((await target.admin.request('POST', `/calls/${refund.id}/approve`)).status).toBe(409);
      await target.services.catalog.refresh();
      expect((await target.admin.get('/settings')).paused).toBe(false);
      expect(await listAlertKinds(target)).toEqual([]);
      expect(api.received).toHaveLength(requestCount);
    },

    /** Asserts that no recovery ran. */
    async expectUntouched(target: TestServer) {
      await target.services.catalog.refresh();
      expect((await target.admin.get('/settings')).paused).toBe(false);
      expect(await listAlertKinds(target)).toEqual([]);
      expect(await getCalls(target)).toMatchObject([
        { state: 'awaiting_visitor' },
        { state: 'awaiting_staff' },
      ]);
    },
  };
}

async function listAlertKinds({ services }: TestServer) {
  return (await services.store.db.selectFrom('alerts').select('kind').execute()).map(({ kind }) => kind);
}
