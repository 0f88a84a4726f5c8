import { availableParallelism } from 'node:os';
import { defineConfig } from '@playwright/test';
import { chromiumPath, findOnPath, getLaunchOptions } from './test/support/chromium.ts';

export default defineConfig({
  testDir: 'test/browser',
  forbidOnly: !!process.env.CI,
  workers: Math.max(2, Math.floor(availableParallelism() / 2)),
  timeout: 60_000,
  expect: { timeout: 15_000 },
  reporter: 'list',
  use: {
    // The headless shell draws no browser UI, so a new context takes a fifth of the CPU time.
    launchOptions: {
      ...getLaunchOptions(),
      executablePath: findOnPath('chromium-headless-shell') ?? chromiumPath,
    },
    // DOM snapshots and a screencast would slow every passing test. `--trace on` records them too.
    trace: { mode: 'retain-on-failure', snapshots: false, screenshots: false },
    screenshot: 'only-on-failure',
  },
});
