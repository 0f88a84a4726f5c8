import { cpSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { getSqlitePath } from '../../../../../server/platform/database/sqlite.ts';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { createTempDirectory } from '../../../../support/backups.ts';
import { spawnServer, runCli } from '../../../../support/process.ts';

test('a backup copied over a crashed server’s database is rejected, unmodified, until the old WAL is deleted', async () => {
  const [dataDir, backup] = [
    closeAfterTest(createTempDirectory()).path,
    closeAfterTest(createTempDirectory()).path,
  ];
  const crashed = closeAfterTest(await spawnServer({ dataDir }));
  await crashed.admin.patch('/settings', { retentionDays: 7 });
  await runCli(['backup', backup, '--data', dataDir]);
  await crashed.admin.patch('/settings', { retentionDays: 8 });
  await crashed.kill('SIGKILL');
  cpSync(backup, dataDir, { recursive: true });

  const walPath = `${getSqlitePath(dataDir)}-wal`;
  await expect(spawnServer({ dataDir }).then(closeAfterTest)).rejects.toThrow(`${walPath} belongs to`);
  rmSync(walPath);
  const { admin } = closeAfterTest(await spawnServer({ dataDir }));
  expect(await admin.get('/settings')).toMatchObject({ retentionDays: 7, paused: true });
});
