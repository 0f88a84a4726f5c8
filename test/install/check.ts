// Installs the package outside the checkout, as a tarball and from git, and uses `syncanix demo` from each.
// The git install takes what is committed.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { chromium, expect as baseExpect } from '@playwright/test';
import { getLaunchOptions } from '../support/chromium.ts';
import { createShopDriver } from '../support/shop-driver.ts';

const expect = baseExpect.configure({ timeout: 30_000 });
const runNpm = (cwd: string, ...args: string[]) =>
  execFileSync('npm', [...args, '--no-audit', '--no-fund', '--loglevel=error'], { cwd, stdio: 'inherit' });

async function readDemoUrls(output: NodeJS.ReadableStream) {
  const urls: Record<string, string> = {};
  for await (const line of createInterface({ input: output })) {
    const [name, url] = line.trim().split(/\s+/);
    urls[name] = url;
    if (urls.Shop && urls.Console) return urls;
  }
  throw new Error('The demo did not print its addresses.');
}

async function runDemoStory({ Shop, Console }: Record<string, string>) {
  const browser = await chromium.launch(getLaunchOptions());
  try {
    const page = await browser.newPage();
    const shop = createShopDriver(page, Shop);
    await page.goto(Shop);
    await shop.open();
    await shop.say('two blue mugs');
    await shop.confirm();
    await expect(shop.cartCount).toHaveText('2');
    await shop.say('is the blue mug in stock');
    await expect(shop.getCard('Check stock')).toContainText('24');
    await page.goto(Console);
    await expect(page.getByRole('switch', { name: /kill switch/i })).toBeVisible();
  } finally {
    await browser.close();
  }
}

async function checkInstallation(directory: string, source: string) {
  mkdirSync(directory);
  writeFileSync(join(directory, 'package.json'), '{ "private": true }');
  runNpm(directory, 'install', '--engine-strict', source);
  const demo = spawn(join(directory, 'node_modules/.bin/syncanix'), ['demo'], {
    cwd: directory,
    env: { PATH: process.env.PATH },
    stdio: ['ignore', 'pipe', 'inherit'],
    timeout: 180_000,
  });
  const exited = once(demo, 'exit');
  try {
    await runDemoStory(await readDemoUrls(demo.stdout));
  } finally {
    demo.kill('SIGINT');
  }
  assert.deepEqual(await exited, [0, null], 'The demo should stop cleanly on Ctrl+C.');
  console.log(`The demo works when installed from ${source}`);
}

const tempDirectory = mkdtempSync(join(tmpdir(), 'syncanix-install-'));
try {
  runNpm('.', 'pack', '--pack-destination', tempDirectory);
  const tarball = join(tempDirectory, readdirSync(tempDirectory)[0]);
  await checkInstallation(join(tempDirectory, 'from-tarball'), tarball);
  const commit = execFileSync('git', ['rev-parse', 'HEAD'], { encoding: 'utf8' }).trim();
  await checkInstallation(join(tempDirectory, 'from-git'), `git+${pathToFileURL('.')}#${commit}`);
} finally {
  rmSync(tempDirectory, { recursive: true, force: true });
}
