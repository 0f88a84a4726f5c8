import { storeUncheckedTool } from '../../support/stored-tools.ts';
import { expect, createHttpTool, test } from './fixture.ts';

const PUBLIC_KEY = '6be0576ff61c053d5f9a3225e2a90f76';
const SEARCH_URL = `/api/search?key=${PUBLIC_KEY}`;

test('a blocked browser-run tool is unblocked by marking its key as public', async ({ ui, server, page }) => {
  await storeUncheckedTool(server, 'search', createHttpTool({ request: { method: 'GET', url: SEARCH_URL } }));
  await ui.goto('/tools/edit/search');
  await expect(page.getByText('enter it again to mark it as public')).toBeVisible();
  await ui.getField('URL').fill(SEARCH_URL);
  await ui.getButton('It isn’t secret').click();
  await ui.getButton('Mark as public').click();
  await ui.getButton('Save').click();
  await expect(ui.toast).toHaveText('Saved.');
  await expect(page.getByText('Marked as public: the query’s key.')).toBeVisible();
  await expect(page.getByText('Unsaved changes')).toBeHidden();
  expect(await server.admin.get('/tools/search')).toMatchObject({ credentialFields: [] });

  await ui.getField('URL').fill('/api/search');
  await ui.getButton('Save').click();
  await expect.poll(async () => (await server.admin.get('/tools/search')).publicValues).toEqual([]);
});

test('an MCP server’s dialog marks a key as public', async ({ ui, server }) => {
  // With no allowed origin, listing the tools of a path opens no connection.
  await ui.goto('/mcp-servers');
  await ui
    .getButton(/^Connect/)
    .first()
    .click();
  await ui.getField('Name').fill('depot');
  await ui.getField('URL').fill(`/mcp?key=${PUBLIC_KEY}`);
  await ui.getButton('It isn’t secret').click();
  await ui.getButton('Mark as public').click();
  await ui.getButton('Connect').click();
  await expect(ui.dialog).toBeHidden();
  expect((await server.admin.get('/mcp-servers/depot')).publicValues).toEqual([PUBLIC_KEY]);
});
