import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { closeAfterTest, startAssistant } from '../../../../support/assistant.ts';
import { sendJson, startBackend } from '../../../../support/http.ts';
import { POSTGRES_URL } from '../../../../support/postgres.ts';
import { spawnServer } from '../../../../support/process.ts';
import { createVisitor, createId } from '../../../../support/visitor.ts';
import { waitUntil } from '../../../../support/wait.ts';

test.skipIf(POSTGRES_URL)(
  'a full database rejects a message atomically, and accepts it once space is available',
  async () => {
    const { server, visit } = await startAssistant();
    const visitor = await visit();
    const allowPages = (pages: number) =>
      sql.raw(`pragma max_page_count = ${pages}`).execute(server.services.store.db);
    const message = { id: createId(), text: 'x'.repeat(15_000) };
    await allowPages(1);
    expect((await visitor.request('send', message)).status).toBe(500);
    expect((await visitor.sendCommand('conversations')).items).toEqual([]);
    expect(server.logs.join('')).toContain('full');

    await allowPages(1_000_000);
    await visitor.sendCommand('send', message);
    await visitor.waitForReply('Done.');
    expect(visitor.getMessageTexts()).toEqual([message.text, 'Done.']);
  },
);

test.runIf(process.platform === 'linux')(
  'while disk writes fail, no call starts and a result is retained until they succeed',
  async () => {
    const dataDir = mkdtempSync(join(tmpdir(), 'syncanix-'));
    onTestFinished(() => rmSync(dataDir, { recursive: true }));
    const responders = [];
    const backend = closeAfterTest(
      await startBackend((_, response) => responders.push(() => sendJson(response, 'sent'))),
    );
    const server = closeAfterTest(
      await spawnServer({ dataDir, env: { SYNCANIX_PRIVATE_HOSTS: backend.host } }),
    );
    const limitFileSize = (bytes: string) =>
      execFileSync('prlimit', ['--pid', `${server.pid}`, `--fsize=${bytes}:`]);
    await server.admin.put('/tools/post', {
      kind: 'http',
      description: 'Posts.',
      timeoutMs: 30_000,
      request: { method: 'POST', url: backend.url },
    });
    const visitor = createVisitor(server.url);
    onTestFinished(visitor.disconnect);
    await visitor.connect();
    const [first, second] = [await visitor.run('post'), await visitor.run('post')];
    await visitor.decide(first, 'confirm');
    await waitUntil(() => responders[0]);

    limitFileSize('1');
    responders[0]();
    await expect(visitor.decide(second, 'confirm')).rejects.toThrow('500');
    await expect(visitor.decide(second, 'confirm')).rejects.toThrow('500');
    expect((await server.admin.get(`/calls/${first.id}`)).state).toBe('running');
    expect(backend.received).toHaveLength(1);

    limitFileSize('unlimited');
    await visitor.waitForCall('succeeded', first.id);
    await visitor.decide(second, 'confirm');
    (await waitUntil(() => responders[1]))();
    await visitor.waitForCall('succeeded', second.id);
    expect(backend.received).toHaveLength(2);
  },
);
