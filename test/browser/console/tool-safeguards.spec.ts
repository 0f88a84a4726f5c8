import { MASK } from '../../../tool-runtime/relay/mask.ts';
import { storeUncheckedTool } from '../../support/stored-tools.ts';
import { createVisitor } from '../../support/visitor.ts';
import { expect, createHttpTool, test } from './fixture.ts';

const SECRET = 'q7Zt4Xw9Lm2Rb8Vc';
const ORIGIN = 'https://api.example.com';

test('saving a tool moves a typed credential into a connection', async ({ ui, server, page }) => {
  await server.admin.put('/tools/orders', createHttpTool());
  await ui.goto('/tools/edit/orders');
  await ui.getField('URL').fill(`${ORIGIN}/orders?api_key=${SECRET}`);
  await expect(page.getByText('Saving moves the credential in the query’s api_key')).toBeVisible();
  await ui.getButton('Save').click();
  await expect(ui.getField('Connection')).toHaveValue('example-com');
  await expect(ui.getField('URL')).toHaveValue(`${ORIGIN}/orders`);
  await expect(page.getByText('Unsaved changes')).toBeHidden();
  expect(await server.admin.get('/connections/example-com')).toMatchObject({
    field: 'api_key',
    origins: [ORIGIN],
  });
});

test('a stored browser-run tool with a credential is flagged, and one click repairs it', async ({
  ui,
  server,
  page,
}) => {
  const request = { method: 'GET', url: `${ORIGIN}/orders`, headers: { 'X-Api-Key': SECRET } };
  await storeUncheckedTool(server, 'orders', createHttpTool({ request, runsOn: 'browser' }));
  await ui.goto('/tools');
  await expect(ui.getRow('orders')).toContainText('Blocked: holds a credential');
  await ui.getLink('Orders').click();
  await expect(
    page.getByText('every visitor could read the credential in the X-Api-Key header'),
  ).toBeVisible();
  await ui.getButton('Move into a connection').click();
  await expect(ui.getField('Connection')).toHaveValue('example-com');
  expect(await server.admin.get('/tools/orders')).toMatchObject({ runsOn: 'server', credentialFields: [] });
});

test('a new host does not inherit a masked credential', async ({ ui, server, page }) => {
  await server.admin.put(
    '/tools/orders',
    createHttpTool({ request: { method: 'GET', url: `${ORIGIN}/?token=${SECRET}` } }),
  );
  await ui.goto('/tools/edit/orders');
  await expect(ui.getField('URL')).toHaveValue(`${ORIGIN}/?token=${MASK}`);
  await ui.getField('URL').fill(`https://other.example.com/?token=${MASK}`);
  await ui.getButton('Save').click();
  await expect(page.getByText('Enter the credential in full')).toBeVisible();
});

test('an MCP server’s stored credential moves into a connection in one click', async ({ ui, server }) => {
  // The outbound rules reject this host, so listing its tools opens no connection.
  await server.admin.put('/mcp-servers/depot', { url: `https://mcp.example.com/mcp?api_key=${SECRET}` });
  await server.admin.patch('/settings', { outboundDomains: ['api.example.com'] });
  await ui.goto('/mcp-servers/depot');
  await ui.getButton('Move into a connection').click();
  await expect(ui.toast).toContainText('Moved the credential');
  expect(await server.admin.get('/mcp-servers/depot')).toMatchObject({
    url: 'https://mcp.example.com/mcp',
    connection: 'mcp-example-com',
  });
});

test('a change that cancels waiting calls needs a confirmation, which shows the count', async ({
  ui,
  server,
  page,
}) => {
  await server.admin.put('/tools/refund', createHttpTool({ mode: 'staff' }));
  for (let index = 0; index < 2; index++) await createVisitor(server.url).run('refund');
  const countWaitingCalls = async () => (await server.admin.get('/calls?state=awaiting_staff')).items.length;
  await ui.goto('/tools/edit/refund');
  await ui.getField('Title').fill('Money back');
  await ui.getButton('Save').click();
  await expect(ui.toast).toHaveText('Saved.');

  await ui.getButton('Delete').click();
  await expect(ui.alertDialog).toContainText('2 calls that are waiting');
  await ui.getButton('Cancel').click();

  await ui.getField('URL').fill('/api/other');
  await ui.getButton('Save').click();
  await expect(ui.alertDialog).toContainText('This change cancels 2 waiting calls');
  await ui.getButton('Cancel').click();
  await expect(page.getByText('Not saved.')).toBeVisible();
  expect(await countWaitingCalls()).toBe(2);

  await ui.getButton('Save').click();
  await ui.getButton('Save anyway').click();
  await expect.poll(countWaitingCalls).toBe(0);
});

test('raising the permission resets an auto mode, unless the owner selects it again', async ({
  ui,
  server,
}) => {
  await server.admin.put('/tools/refund', createHttpTool());
  const getMode = async () => (await server.admin.get('/tools/refund')).mode;
  await ui.goto('/tools');
  for (const expectedMode of ['auto', null, 'auto']) {
    await ui.getSwitch('Require confirmation: refund').click();
    await expect.poll(getMode).toBe(expectedMode);
  }

  await ui.getLink('Refund').click();
  await ui.getField('Permission').selectOption('financial');
  await expect(ui.getField('When it runs')).toHaveValue('');
  await ui.getField('When it runs').selectOption('auto');
  await ui.getButton('Save').click();
  await expect(ui.toast).toHaveText('Saved.');
  expect(await server.admin.get('/tools/refund')).toMatchObject({ permission: 'financial', mode: 'auto' });
});
