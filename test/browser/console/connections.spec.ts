import {
  SERVICE_CLIENT,
  startIdentityProvider,
  type IdentityProvider,
} from '../../support/identity-provider.ts';
import { startTestServer } from '../../support/server.ts';
import { createVisitor } from '../../support/visitor.ts';
import { expectAccessible } from './expect-accessible.ts';
import { createHttpTool, expect, test as base } from './fixture.ts';

const test = base.extend<{ provider: IdentityProvider }>({
  async provider({}, use) {
    const provider = await startIdentityProvider();
    await use(provider);
    await provider.close();
  },
  async server({ provider }, use) {
    const server = await startTestServer({ env: { SYNCANIX_PRIVATE_HOSTS: provider.host } });
    await use(server);
    await server.close();
  },
});

test('an OAuth connection is tested on saving, and needs attention until its secret works', async ({
  ui,
  page,
  provider,
}) => {
  await ui.goto('/connections');
  await ui.getButton('New connection').click();
  await ui.getField('Connection name').fill('crm');
  await ui.getField('Type').selectOption('oauth2');
  await ui.getField('Token URL').fill(provider.tokenUrl);
  await ui.getField('Client ID').fill(SERVICE_CLIENT.clientId);
  await ui.getField('Client secret').fill('wrong-secret');
  await ui.getButton('Save and test').click();
  await expect(ui.getRow('crm')).toContainText('Needs attention');
  await expect(page.locator('.notice')).toContainText('invalid_client');
  await expectAccessible(page, 'A connection that needs attention');

  await ui.getButton('Replace crm').click();
  await ui.getField('Client secret').fill(SERVICE_CLIENT.clientSecret);
  await ui.getButton('Save and test').click();
  await expect(ui.toast).toHaveText('The provider issued an access token.');
  await expect(page.getByText(/needs attention/i)).toHaveCount(0);
  const requestCount = provider.tokenRequests.length;
  await ui.getButton('Test crm').click();
  await expect.poll(() => provider.tokenRequests.length).toBe(requestCount + 1);
});

test('new origins name the tools that they break, and Activity shows the cause', async ({
  ui,
  page,
  server,
}) => {
  await server.admin.put('/connections/shop', {
    type: 'headers',
    headers: { 'X-Key': 'one', 'X-App': 'two' },
  });
  const request = { method: 'GET', url: 'https://api.example.com/orders' };
  await server.admin.put('/tools/list_orders', createHttpTool({ connection: 'shop', request, mode: 'auto' }));
  await ui.goto('/connections');
  await ui.getButton('Replace shop').click();
  await expect(ui.getField('Name of header 2')).toHaveValue('X-App');
  for (const row of [1, 2]) await ui.getField(`Value of header ${row}`).fill('a-new-secret');
  await ui.getField('Origins it may be sent to').fill('https://other.example.com');
  await ui.getButton('Save').click();
  await expect(ui.alertDialog).toContainText(/breaks 1 tool.*list_orders/);
  await ui.getButton('Save anyway').click();
  await expect(page.locator('.notice')).toContainText(/shop needs attention.*list_orders/);

  const call = await createVisitor(server.url).run('list_orders');
  await ui.goto(`/activity/calls/${call.id}`);
  await expect(ui.getRegion('Result')).toContainText('needs attention from the site’s owner');
  await expect(page.locator('.notice')).toContainText('may be sent only to https://other.example.com');
});
