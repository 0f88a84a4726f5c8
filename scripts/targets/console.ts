import { build } from 'vite';

export default async function buildConsole(): Promise<void> {
  await build({
    logLevel: 'warn',
    configFile: 'vite.config.ts',
    root: 'console',
    base: '/console/',
    build: {
      outDir: '../dist/public/console',
      sourcemap: 'hidden',
      emptyOutDir: true,
      modulePreload: false,
      assetsInlineLimit: 0,
    },
  });
}
