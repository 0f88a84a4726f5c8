import AxeBuilder from '@axe-core/playwright';
import type { Page } from '@playwright/test';
import { test as base, expect, type Site } from '../../support/browser.ts';
import { startBackend } from '../../support/http.ts';
import { connectMcp } from '../../support/mcp-client.ts';
import { signToken, startTestServer } from '../../support/server.ts';

const ARGS = { order_id: 'A-1042', items: [{ sku: 'blue-mug', quantity: 2 }], notify: false };

const test = base.extend<{
  api: Awaited<ReturnType<typeof startBackend>>;
  client: Awaited<ReturnType<typeof connectMcp>>;
}>({
  async api({}, use) {
    const api = await startBackend((_, response) => response.end('Cancelled.'));
    await use(api);
    await api.close();
  },
  async server({ api, model }, use) {
    const server = await startTestServer({ env: { ...model.env, SYNCANIX_PRIVATE_HOSTS: api.host } });
    await use(server);
    await server.close();
  },
  async client({ api, server, site }, use) {
    await server.admin.patch('/settings', {
      mcp: { enabled: true, authorizationServer: 'https://id.example.com' },
      allowedOrigins: [site.url],
    });
    await server.admin.put('/tools/cancel_order', {
      kind: 'http',
      description: 'Cancel an order that has not been sent.',
      permission: 'delete',
      parameters: [
        { name: 'order_id' },
        { name: 'items', type: 'array' },
        { name: 'notify', type: 'boolean' },
      ],
      request: { method: 'POST', url: api.url },
    });
    const client = await connectMcp(server, { sub: 'customer' });
    await use(client);
    await client.close();
  },
});

/** Serves the site's home page for `user`, or for a guest if it is undefined. */
async function serveHomePage(site: Site, user?: string) {
  const token = user && (await signToken({ sub: user }));
  return site.servePage({
    attributes: `data-user="${user ?? ''}"`,
    script: token && `syncanix.setTokenProvider(() => '${token}');`,
  });
}

async function expectAccessible(page: Page) {
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  }
}

test('the link leads to the site, where the signed-in user sees every argument and confirms', async ({
  page,
  chat,
  site,
  api,
  client,
}) => {
  await serveHomePage(site, 'customer');
  const call = await client.call('cancel_order', ARGS);
  await page.goto(call.link);
  await expect(page.getByRole('heading')).toHaveText('Confirm on the website');
  await expect(page.getByRole('button')).toHaveCount(0);
  await expectAccessible(page);

  await page.getByRole('link', { name: site.host }).click();
  await chat.open();
  await expect(chat.dialog).toContainText('An AI application outside this site');
  await expect(chat.dialog).toContainText(/Order ID.*A-1042.*SKU.*blue-mug.*Quantity.*2.*Notify.*No/s);
  await expect(chat.dialog.getByRole('button')).toHaveText(['Cancel', 'Confirm']);
  expect(api.received).toEqual([]);

  await chat.confirm();
  await expect(chat.getCard('Cancel order')).toContainText('Done');
  await expect(chat.dialog).toBeHidden();
  expect((await client.getOutcome(call)).text).toBe('Cancelled.');
  expect(api.received.map(({ body }) => JSON.parse(body))).toEqual([ARGS]);
});

test('a call appears in a chat that is open, survives a reload, and can be declined', async ({
  page,
  chat,
  site,
  api,
  client,
}) => {
  await page.goto(await serveHomePage(site, 'customer'));
  await chat.open();
  await chat.say('Hello');
  await expect(chat.log).toContainText('Done.');
  const call = await client.call('cancel_order', ARGS);
  await expect(chat.dialog).toContainText('A-1042');
  await page.reload();
  await chat.cancel();
  await expect(chat.log).toContainText(/Hello.*Done\..*Cancel order/s);
  expect((await client.getOutcome(call)).state).toBe('declined');
  expect(api.received).toEqual([]);
});

for (const [description, user] of [
  ['another user', 'other'],
  ['a guest', undefined],
])
  test(`${description} who next uses the same browser is not shown the call`, async ({
    page,
    chat,
    site,
    client,
  }) => {
    const call = await client.call('cancel_order', ARGS);
    await page.goto(await serveHomePage(site, 'customer'));
    await chat.open();
    await expect(chat.dialog).toContainText('A-1042');
    await page.evaluate('syncanix.close()');

    await page.goto(await serveHomePage(site, user));
    await chat.open();
    await chat.say('Hello');
    await expect(chat.log).toContainText('Done.');
    await expect(chat.dialog).toHaveCount(0);
    await expect(chat.log).not.toContainText('Cancel order');
    expect((await client.getOutcome(call)).state).toBe('awaiting_visitor');
  });
