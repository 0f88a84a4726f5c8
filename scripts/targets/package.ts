// What bundler users import: `syncanix`, `syncanix/react` and `syncanix/preact`, with their types.
import { execFileSync } from 'node:child_process';
import { build } from 'vite';

export default async function buildPackage(): Promise<void> {
  await build({
    logLevel: 'warn',
    // A site's bundle outlives any one version of the server, so it asks for the widget by its unhashed name.
    define: { WIDGET_FILE: '"chat.js"' },
    build: {
      outDir: 'dist/package',
      sourcemap: true,
      minify: false,
      cssMinify: true,
      lib: {
        entry: ['index', 'react', 'preact'].map((name) => `loader/package/${name}.ts`),
        formats: ['es'],
      },
      rolldownOptions: { external: ['react', 'preact/hooks'] },
    },
  });
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'loader/package'], {
    stdio: 'inherit',
  });
}
