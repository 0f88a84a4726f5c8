import { expect } from '../../support/browser.ts';
import { createCertificates, type Certificates } from '../../support/certificates.ts';
import { startNginx } from '../../support/nginx.ts';
import { shouldSkipWithout, shouldSkipWithoutPostgres } from '../../support/programs.ts';
import { createShopDriver } from '../../support/shop-driver.ts';
import { PASSWORD } from '../../support/team.ts';
import { startDeployment } from './deployment.ts';
import { test as base } from './fixtures.ts';
import { expectCommandResult, runStory } from './story.ts';

const test = base.extend<object, { certificates: Certificates }>({
  certificates: [
    async ({}, use) => {
      const certificates = createCertificates();
      await use(certificates);
      certificates.close();
    },
    { scope: 'worker' },
  ],
  launchOptions: [
    ({ launchOptions, certificates }, use) =>
      use({ ...launchOptions, env: { ...process.env, HOME: certificates.createBrowserHome() } }),
    { scope: 'worker' },
  ],
});

test.skip(
  shouldSkipWithoutPostgres() || shouldSkipWithout('pgbouncer', 'nginx', 'openssl', 'certutil'),
  'PostgreSQL, PgBouncer, nginx, openssl and certutil are required',
);
test.slow();

test('the end-to-end scenario passes behind nginx with gzip and TLS, on PostgreSQL behind PgBouncer', async ({
  page,
  certificates,
  closeAfterTest,
}) => {
  const { shop, shopProxy, server, serverProxy } = await startDeployment(certificates, closeAfterTest);
  const { admin } = server;
  const visitor = createShopDriver(page, shop.url);
  const owner = await page.context().newPage();
  const createLogFinder = (path: string, sender: RegExp) => () =>
    shopProxy.readAccessLog().findLast((entry) => entry.path === path && sender.test(entry.userAgent));
  const GZIP_OVER_TLS = { encoding: 'gzip', tls: expect.stringMatching(/^TLS/) };

  await test.step('the owner joins through the proxy', async () => {
    const { url } = await admin.post('/team/invitations', { role: 'owner', email: 'owner@example.com' });
    await owner.goto(url);
    await owner.getByLabel(/password/i).fill(PASSWORD);
    await owner.keyboard.press('Enter');
    await expect(owner.getByRole('switch', { name: /kill switch/i })).toBeVisible();
    await page.bringToFront();
  });

  await runStory(page, { shop, createConsoleLink: async () => `${serverProxy.url}/tools` }, (text) =>
    expectCommandResult(page, text),
  );
  await admin.patch('/settings', { killSwitch: false });

  for (const [runsOn, sender, title] of [
    ['server', /^Syncanix$/, 'Vase datasheet'],
    ['browser', /Chrome/, 'Vase brochure'],
  ] as const)
    await test.step(`the ${runsOn} reads a compressed reply of over 100 kB`, async () => {
      const path = '/api/products/tall-vase';
      await admin.put(`/tools/vase_on_${runsOn}`, {
        kind: 'http',
        title,
        description: `${title}.`,
        request: { method: 'GET', url: shop.url + path },
        runsOn,
        permission: 'read',
        // Output mapping fails on a truncated response.
        output: ['name'],
      });
      await visitor.say(title);
      await expect(visitor.getCard(title).getByRole('group', { name: 'Result' })).toContainText('Tall vase');
      await expect.poll(createLogFinder(path, sender)).toMatchObject(GZIP_OVER_TLS);
      expect(createLogFinder(path, sender)()!.byteCount).toBeGreaterThan(100_000);
    });

  await test.step('the server calls the shop’s MCP server', async () => {
    await admin.put('/mcp-servers/depot', { url: `${shop.url}/mcp`, runsOn: 'server' });
    await admin.post('/mcp-servers/depot/import', { tools: ['running_low'] });
    await visitor.say('running low');
    await expect(visitor.getCard('Running low')).toContainText('Done');
    await expect.poll(createLogFinder('/mcp', /^Syncanix$/)).toMatchObject(GZIP_OVER_TLS);
  });

  await test.step('the shop accepts the signed intent of a refund that staff approved', async () => {
    await visitor.say('refund order 1041, it came damaged');
    await visitor.getButton('Continue').click();
    await expect(visitor.getCard('Refund an order')).toContainText('Waiting for a team member');
    const [call] = (await admin.get('/calls?state=awaiting_staff')).items;
    await admin.post(`/calls/${call.id}/approve`);
    await expect(visitor.getCard('Refund an order')).toContainText('Done');
  });

  expect(server.getOutput()).not.toMatch(/"level":[456]0/);
});

test('the browser and the server both refuse a certificate from another CA', async ({
  page,
  certificates,
  closeAfterTest,
}) => {
  const untrusted = closeAfterTest(await startNginx('return 200;', closeAfterTest(createCertificates())));
  await expect(page.goto(untrusted.url)).rejects.toThrow('ERR_CERT_AUTHORITY_INVALID');

  const { server } = await startDeployment(certificates, closeAfterTest, [untrusted.host]);
  const tool = { kind: 'http', description: 'A tool.', request: { method: 'GET', url: untrusted.url } };
  expect(await server.admin.post('/tools/trial/test', { tool, args: {} })).toMatchObject({
    state: 'failed',
    cause: expect.stringContaining('UNABLE_TO_VERIFY_LEAF_SIGNATURE'),
  });
  expect(untrusted.readAccessLog()).toEqual([]);
});
