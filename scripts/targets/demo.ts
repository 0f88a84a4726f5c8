import { build } from 'vite';

// Classic scripts, so that each runs before the widget does and runs again when a body swap includes it.
const ENTRIES = { shop: 'demo-site/browser/main.ts', hostile: 'demo-site/hostile/browser/main.ts' };

export default async function buildDemo(): Promise<void> {
  for (const [name, entry] of Object.entries(ENTRIES))
    await build({
      logLevel: 'warn',
      build: {
        outDir: 'dist/demo',
        emptyOutDir: false,
        // Unminified, as an example that owners read in their developer tools.
        minify: false,
        lib: { entry, name, formats: ['iife'], fileName: () => `${name}.js`, cssFileName: name },
      },
    });
}
