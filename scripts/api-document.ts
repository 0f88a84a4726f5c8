// Writes docs/openapi.json. Creating the routes requires their dependencies, so it starts an empty server.
import { writeFile } from 'node:fs/promises';
import { format, resolveConfig } from 'prettier';
import { createAdminRoutes } from '../server/api/admin/routes/index.ts';
import { startTestServer } from '../test/support/server.ts';
import { describeApi } from './api-document/describe.ts';

const filepath = 'docs/openapi.json';
const server = await startTestServer();
const document = await describeApi(createAdminRoutes(server.services)).finally(server.close);
await writeFile(
  filepath,
  await format(JSON.stringify(document), { ...(await resolveConfig(filepath)), filepath }),
);
console.log(filepath);
