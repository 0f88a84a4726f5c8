import { copyFileSync, cpSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect, test } from 'vitest';
import { getSqlitePath } from '../../../../../server/platform/database/sqlite.ts';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { createTempDirectory } from '../../../../support/backups.ts';
import { POSTGRES_URL } from '../../../../support/postgres.ts';
import { spawnServer, runCli } from '../../../../support/process.ts';
import { RELEASE_SECRET_KEY, RELEASES_DIRECTORY } from '../../../../support/releases.ts';
import { startTestServer } from '../../../../support/server.ts';
import { startWithOpenCalls } from './restore-scenario.ts';

const createDataPath = () => join(closeAfterTest(createTempDirectory()).path, 'data');

function copyDirectory(source: string) {
  const target = createDataPath();
  cpSync(source, target, { recursive: true, preserveTimestamps: true });
  return target;
}

describe.skipIf(POSTGRES_URL)('a SQLite data directory', () => {
  test('from the backup command is recovered once, even after other commands have opened it', async () => {
    const { server, runOpenCalls, startServer, expectRecovered } = await startWithOpenCalls();
    const backup = createDataPath();
    await runCli(['backup', backup, '--data', server.dataDir]);
    await runOpenCalls();
    expect((await runCli(['export', '--data', backup])).code).toBe(0);
    expect(await runCli(['mark-moved', '--data', backup])).toMatchObject({ code: 1 });

    const restored = await startServer(backup);
    await expectRecovered(restored);
    await restored.stop();
    expect((await (await startServer(backup)).admin.get('/settings')).paused).toBe(false);
  });

  test.each(['running', 'stopped'])('copied from a %s server is recovered', async (state) => {
    const { server, startServer, expectRecovered } = await startWithOpenCalls();
    if (state === 'stopped') await server.stop();
    await expectRecovered(await startServer(copyDirectory(server.dataDir)));
  });

  test('is recovered after an earlier copy is written over its files in place', async () => {
    const { server, startServer, expectRecovered } = await startWithOpenCalls();
    await server.stop();
    const backup = copyDirectory(server.dataDir);
    await (await startServer()).stop();
    for (const name of readdirSync(backup).filter((file) => !file.endsWith('-shm')))
      writeFileSync(join(server.dataDir, name), readFileSync(join(backup, name)));
    await expectRecovered(await startServer());
  });

  test('from the backup command of release 0.1.0 is recovered', async () => {
    const [original, backup] = [
      closeAfterTest(createTempDirectory()).path,
      closeAfterTest(createTempDirectory()).path,
    ];
    copyFileSync(getSqlitePath(join(RELEASES_DIRECTORY, '0.1.0')), getSqlitePath(original));
    closeAfterTest(new DatabaseSync(getSqlitePath(original))).exec(`vacuum into '${getSqlitePath(backup)}'`);
    const { admin } = closeAfterTest(
      await startTestServer({ dataDir: backup, env: { SYNCANIX_SECRET_KEY: RELEASE_SECRET_KEY } }),
    );
    expect((await admin.get('/calls?tool=refund')).items).toMatchObject([{ reason: 'restored' }]);
    expect((await admin.get('/settings')).paused).toBe(true);
  });

  test('keeps its open calls through a restart, a crash and a rename', async () => {
    const { server, startServer, expectUntouched } = await startWithOpenCalls();
    await server.stop();
    const crashed = closeAfterTest(await spawnServer({ dataDir: server.dataDir, env: server.env }));
    await crashed.admin.patch('/settings', { retentionDays: 90 });
    await crashed.kill('SIGKILL');
    const restarted = await startServer();
    await expectUntouched(restarted);
    await restarted.stop();

    const renamed = createDataPath();
    renameSync(server.dataDir, renamed);
    await expectUntouched(await startServer(renamed));
  });

  test('keeps its open calls on another disk after mark-moved', async () => {
    const { server, startServer, expectUntouched } = await startWithOpenCalls();
    await server.stop();
    const moved = copyDirectory(server.dataDir);
    rmSync(server.dataDir, { recursive: true });
    expect((await runCli(['mark-moved', '--data', moved])).code).toBe(0);
    const next = await startServer(moved);
    await expectUntouched(next);
    expect((await (await startServer(copyDirectory(moved))).admin.get('/settings')).paused).toBe(true);
  });

  test('is locked against a second server but not other commands, and is unlocked by SIGKILL', async () => {
    const dataDir = createDataPath();
    const first = closeAfterTest(await spawnServer({ dataDir }));
    expect(await runCli(['serve', '--port', '0', '--data', dataDir])).toEqual({
      code: 1,
      output: expect.stringContaining(`Another server is running on ${dataDir}`),
    });
    for (const command of [['export'], ['doctor'], ['rotate-key'], ['backup', createDataPath()]])
      expect((await runCli([...command, '--data', dataDir])).code, command[0]).toBe(0);
    await expect(startTestServer({ dataDir })).rejects.toThrow('Another server is running');

    await first.kill('SIGKILL');
    const second = closeAfterTest(await startTestServer({ dataDir }));
    await expect(startTestServer({ dataDir })).rejects.toThrow('Another server is running');
    expect((await fetch(`${second.url}/healthz`)).status).toBe(200);
  });

  test('is not left locked by a server that failed to start', async () => {
    const other = closeAfterTest(await startTestServer());
    const dataDir = createDataPath();
    await expect(startTestServer({ dataDir, port: Number(new URL(other.url).port) })).rejects.toThrow(
      'listen',
    );
    const { url } = closeAfterTest(await startTestServer({ dataDir }));
    expect((await fetch(`${url}/healthz`)).status).toBe(200);
  });
});
