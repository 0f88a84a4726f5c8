import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createAbility, startAssistant } from '../../../../support/assistant.ts';
import { joinTeam } from '../../../../support/team.ts';
import { createVisitor } from '../../../../support/visitor.ts';
import { waitUntil } from '../../../../support/wait.ts';

/** The visitor opens no event stream, which would read the corrupt row too and log an error of its own. */
async function storeCorruptCall(server) {
  await createVisitor(server.url, { abilities: [createAbility('count')] }).run('count');
  await server.services.store.db.updateTable('calls').set({ data: '{', expires_at: null }).execute();
}

test('an export that fails resets the connection, so that an HTTP/1.0 proxy cannot treat it as complete', async () => {
  const { server } = await startAssistant({ model: false });
  const { cookies } = await joinTeam(server);
  await storeCorruptCall(server);

  const { hostname, port, host } = new URL(server.url);
  const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
  const socket = connect(Number(port), hostname).resume();
  socket.write(`GET /api/audit/export HTTP/1.0\r\nHost: ${host}\r\nCookie: ${cookie}\r\n\r\n`);
  await expect(once(socket, 'end')).rejects.toMatchObject({ code: 'ECONNRESET' });
});

test('an export that fails is logged once, and writes nothing to console.error', async () => {
  const { server, admin } = await startAssistant({ model: false });
  await storeCorruptCall(server);
  const consoleError = vi.spyOn(console, 'error');
  onTestFinished(() => consoleError.mockRestore());

  await expect(admin.get('/audit/export')).rejects.toThrow();
  const listErrorLines = () => server.logs.filter((line) => line.includes('SyntaxError'));
  await waitUntil(() => listErrorLines().length);
  await admin.get('/settings');
  expect(listErrorLines()).toEqual([expect.stringContaining('An export failed')]);
  expect(consoleError).not.toHaveBeenCalled();
});
