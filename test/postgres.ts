// Runs the integration tests on a throwaway PostgreSQL cluster.
import { spawnSync } from 'node:child_process';
import { startCluster } from './support/postgres-cluster.ts';
import { runSql } from './support/postgres.ts';

/** These use no database or only SQLite, or start a cluster of their own. */
const EXCLUDED_PATTERNS = [
  'test/integration/demo-site/**',
  'test/integration/loader/**',
  'test/integration/server/assistant/embeddings/embedder.test.ts',
  'test/integration/server/features/openapi-import/malformed.test.ts',
  'test/integration/server/features/settings/model-test.test.ts',
  'test/integration/server/platform/database/foreign-wal.test.ts',
  'test/integration/server/platform/outbound/decompression.test.ts',
  'test/integration/server/platform/database/connections.test.ts',
];

const cluster = await startCluster();
// Each test drops its database, which forces a checkpoint. No test here simulates a power loss.
await runSql('alter system set fsync = off', cluster.url);
await runSql('select pg_reload_conf()', cluster.url);
const { status } = spawnSync(
  'npx',
  [
    'vitest',
    'run',
    '--project=integration',
    ...EXCLUDED_PATTERNS.map((pattern) => `--exclude=${pattern}`),
    ...process.argv.slice(2),
  ],
  {
    stdio: 'inherit',
    env: { ...process.env, TEST_DATABASE_URL: cluster.url },
  },
);
await cluster.close();
process.exitCode = status ?? 1;
