import { createRequire } from 'node:module';
import { dirname } from 'node:path';

const require = createRequire(import.meta.url);

/** The same directory whether this code runs from source or from dist/. */
export const packageRoot = dirname(require.resolve('syncanix/package.json'));

export const packageVersion = (require('syncanix/package.json') as { version: string }).version;
