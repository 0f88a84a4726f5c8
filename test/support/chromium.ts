import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const DEFAULT_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/** Returns the path of the first of the programs `names` that is on PATH. */
export const findOnPath = (...names: string[]): string | undefined =>
  names
    .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((directory) => join(directory, name)))
    .find((path) => existsSync(path));

/** Undefined if Chromium is not on PATH. Playwright then uses its own build. */
export const chromiumPath = findOnPath('chromium', 'chromium-browser');

/** For `chromium.launch`, or for `test.use({ launchOptions })` in a file that needs more flags. */
export const getLaunchOptions = (...flags: string[]) => ({
  executablePath: chromiumPath,
  args: [...DEFAULT_FLAGS, ...flags],
});
