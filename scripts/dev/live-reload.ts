// Adds live reload to the built files only, so that the product itself holds no development code.
import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';

/** Runs in the browser. Polls `buildIdUrl`, and reloads the page once it differs from `buildId`. */
async function reloadOnNewBuild(buildIdUrl: string, buildId: string): Promise<void> {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, 300));
    try {
      if ((await (await fetch(buildIdUrl, { cache: 'no-store' })).json()) === buildId) continue;
      // A reload would take widget.js from the HTTP cache.
      for (const { src } of document.scripts) if (src) await fetch(src, { cache: 'reload', mode: 'no-cors' });
      location.reload();
      return;
    } catch {
      // The server is restarting.
    }
  }
}

const MARKER = '\n// Live reload\n';

const createScript = (buildIdUrl: string, buildId: string): string =>
  `${MARKER}(${reloadOnNewBuild.toString()})(${JSON.stringify(buildIdUrl)}, ${JSON.stringify(buildId)});\n`;

/** Gives the build a new id, which the demo shop's and the console's pages poll for. Safe to repeat. */
export function installLiveReload(): void {
  const buildId = randomUUID();
  for (const directory of ['dist/demo', 'dist/public'])
    writeFileSync(`${directory}/build-id.json`, JSON.stringify(buildId));

  const [shopScript] = readFileSync('dist/demo/shop.js', 'utf8').split(MARKER);
  writeFileSync('dist/demo/shop.js', shopScript + createScript('/assets/build-id.json', buildId));

  // The console's Content-Security-Policy forbids inline scripts.
  writeFileSync('dist/public/live-reload.js', createScript('/build-id.json', buildId));
  const tag = '<script src="/live-reload.js" defer></script>';
  const page = readFileSync('dist/public/console/index.html', 'utf8');
  if (!page.includes(tag))
    writeFileSync('dist/public/console/index.html', page.replace('</head>', `${tag}</head>`));
}
