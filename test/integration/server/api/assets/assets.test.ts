import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Hono } from 'hono';
import { expect, test } from 'vitest';
import { createAssetsMiddleware } from '../../../../../server/api/assets/assets.ts';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { createTempDirectory } from '../../../../support/backups.ts';

test('a file with a source map has a SourceMap header that resolves to it', async () => {
  const directory = closeAfterTest(createTempDirectory()).path;
  mkdirSync(join(directory, 'assets'));
  for (const name of ['mapped.js', 'plain.js']) writeFileSync(join(directory, 'assets', name), '');
  writeFileSync(join(directory, 'assets/mapped.js.map'), '{"version":3}');
  const app = new Hono().get('*', createAssetsMiddleware(directory));

  const scriptUrl = 'http://localhost/assets/mapped.js';
  const sourceMapHeader = (await app.request(scriptUrl)).headers.get('sourcemap');
  expect(sourceMapHeader).toBe('mapped.js.map');
  expect(await (await app.request(new URL(sourceMapHeader!, scriptUrl))).json()).toEqual({ version: 3 });

  const plainResponse = await app.request('/assets/plain.js');
  expect([plainResponse.status, plainResponse.headers.has('sourcemap')]).toEqual([200, false]);
});
