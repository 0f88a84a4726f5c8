import { chmod } from 'node:fs/promises';
import { build } from 'vite';

export default async function buildServer(): Promise<void> {
  await build({
    logLevel: 'warn',
    build: {
      ssr: true,
      target: 'node26',
      sourcemap: true,
      outDir: 'dist/server',
      rolldownOptions: {
        input: {
          cli: 'server/cli/main.ts',
          'openapi-import-worker': 'server/features/openapi-import/worker.ts',
          'validation-worker': 'server/tools/validation/worker.ts',
        },
      },
    },
  });
  await chmod('dist/server/cli.js', 0o755);
}
