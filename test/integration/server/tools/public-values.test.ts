import { expect, test } from 'vitest';
import { MASK } from '../../../../tool-runtime/relay/mask.ts';
import { applyCatalogFile } from '../../../../server/features/catalog-file/apply.ts';
import { exportCatalog } from '../../../../server/features/catalog-file/format.ts';
import { parseCatalogFile } from '../../../../server/features/catalog-file/parse.ts';
import { createDraft } from '../../../../server/catalog/draft.ts';
import { createMcpTool, createMockMcpServer } from '../../../support/mcp.ts';
import { storeUncheckedTool } from '../../../support/stored-tools.ts';
import { startWithApi } from '../../../support/tools.ts';

const PUBLIC_KEY = '6be0576ff61c053d5f9a3225e2a90f76';
const OTHER_KEY = 'q7Zt4Xw9Lm2Rb8Vc5Nd1Hs6K';
const buildSearchTool = (key: string) => ({ runsOn: 'browser', headers: { 'X-Algolia-API-Key': key } });

test('a browser-run tool sends a key that is listed in publicValues, and no other', async () => {
  const { admin, defineTool, saveTool, visit } = await startWithApi();
  await expect(saveTool('search', buildSearchTool(PUBLIC_KEY))).rejects.toThrow('publicValues');
  const publicValues = [PUBLIC_KEY];
  expect(await saveTool('search', { ...buildSearchTool(PUBLIC_KEY), publicValues })).toMatchObject({
    credentialFields: [],
  });
  const visitor = await visit();
  expect(JSON.stringify(await visitor.perform(await visitor.run('search')))).toContain(PUBLIC_KEY);

  const { request } = defineTool(buildSearchTool(OTHER_KEY));
  expect((await admin.request('PATCH', '/tools/search', { request })).status).toBe(400);
});

test('a stored credential is not unmasked by anything but its own value', async () => {
  const { admin, defineTool, server } = await startWithApi();
  await storeUncheckedTool(server, 'search', defineTool({ headers: { 'X-Api-Key': OTHER_KEY } }));
  const { request } = await admin.patch('/tools/search', { publicValues: [MASK, 'X-Api-Key'] });
  expect(request.headers).toEqual({ 'X-Api-Key': MASK });
});

test('an MCP server’s publicValues apply to its tools, and survive an export', async () => {
  const mcp = createMockMcpServer([createMcpTool('search')]);
  const { admin, api, server } = await startWithApi(mcp.handleRequest);
  const url = `${api.url}/mcp?key=${PUBLIC_KEY}`;
  await admin.put('/mcp-servers/depot', { url, runsOn: 'browser', publicValues: [PUBLIC_KEY] });
  await admin.post('/mcp-servers/depot/import', { tools: ['search'] });
  expect(await admin.get('/tools/depot_search')).toMatchObject({ url, credentialFields: [] });

  const { current } = server.services.catalog;
  const file = parseCatalogFile(exportCatalog(current));
  expect(applyCatalogFile(createDraft(current), server.services, file, {}).changes).toEqual([]);

  await admin.put('/mcp-servers/depot', { url });
  expect((await admin.get('/tools/depot_search')).url).toContain(MASK);
});
