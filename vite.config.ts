import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

// Settings that the builds in scripts/targets share with Vitest.
export default defineConfig({
  publicDir: false,
  oxc: { jsx: { runtime: 'automatic', importSource: 'preact' } },
  test: {
    // Integration tests mostly wait for a server or a timer, so two workers pay off even on two cores.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    testTimeout: 30_000,
    hookTimeout: 30_000,
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['test/unit/**/*.test.{ts,tsx}'],
          // Loading the modules again for each file would take longer than the tests.
          isolate: false,
        },
      },
      { extends: true, test: { name: 'integration', include: ['test/integration/**/*.test.{ts,tsx}'] } },
    ],
  },
});
