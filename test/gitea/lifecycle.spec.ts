import { mkdtempDisposableSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findOnPath } from '../support/chromium.ts';
import { spawnExample } from './example-process.ts';
import { createGiteaDriver, expect, test } from './fixtures.ts';

/** Runs the example to its end, with `giteaScript` as the only `gitea` on PATH, or with none. */
async function runWithGitea(giteaScript?: string) {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'bin-'));
  for (const name of ['node', 'npm', 'sh']) symlinkSync(findOnPath(name)!, join(directory.path, name));
  if (giteaScript) writeFileSync(join(directory.path, 'gitea'), giteaScript, { mode: 0o755 });
  return await spawnExample({ PATH: directory.path }).waitForExit();
}

test('without Gitea, the example says how to install it', async () => {
  expect(await runWithGitea()).toMatchObject({
    code: 1,
    output: expect.stringContaining('conda-forge gitea'),
  });
});

test('if Gitea fails, the example stops Syncanix and deletes its data', async () => {
  expect(await runWithGitea('#!/bin/sh\nexit 3\n')).toEqual({
    code: 1,
    output: expect.stringContaining('Gitea exited unexpectedly, with code 3.'),
    dataDirectories: [],
  });
});

test('a second run takes other ports, works without a model, and stops on Ctrl+C', async ({
  example,
  page,
}) => {
  test.slow();
  const secondRun = spawnExample({ SYNCANIX_MODEL: undefined });
  try {
    const second = await secondRun.waitUntilReady();
    expect(second.output).toContain('command mode');
    expect(second.giteaUrl).not.toBe(example.giteaUrl);
    expect(second.syncanixUrl).not.toBe(example.syncanixUrl);

    const gitea = createGiteaDriver(page, second);
    await gitea.signIn('maintainer', '/maintainer/billing/issues');
    await gitea.openAndAuthorize();
    await gitea.say('List my issues');
    await expect(gitea.log).toContainText('Export invoices as CSV');
    await gitea.say('Create an issue');
    await gitea.log.getByLabel('Title').fill('Refunds ignore the currency');
    await gitea.log.getByRole('button', { name: 'Continue' }).click();
    await gitea.confirm();
    await expect(page.locator('#issue-list')).toContainText('Refunds ignore the currency');

    await gitea.say('Close issue 2');
    await gitea.log.getByRole('button', { name: 'Continue' }).click();
    await expect(gitea.dialog).toContainText('Export invoices as CSV');
    await gitea.confirm();
    await expect(page.locator('#issue-list')).not.toContainText('Export invoices as CSV');
  } finally {
    const { output, dataDirectories } = await secondRun.interrupt();
    expect.soft(output).not.toContain('unexpectedly');
    expect.soft(dataDirectories).toEqual([]);
  }
});
