import type { Page } from '@playwright/test';
import getPort from 'get-port';
import { startIdentityProvider, type IdentityProvider } from '../../support/identity-provider.ts';
import { startOAuthMcpServer, type OAuthMcpServer } from '../../support/oauth-mcp-server.ts';
import { startTestServer } from '../../support/server.ts';
import { PASSWORD } from '../../support/team.ts';
import { createConsoleDriver, test as base, expect } from './fixture.ts';

const test = base.extend<{ provider: IdentityProvider; mcp: OAuthMcpServer }>({
  async provider({}, use) {
    const provider = await startIdentityProvider();
    // A page of the provider's own, so that the return to the console is a cross-site navigation.
    provider.behavior.intercept = ({ url = '' }, response) =>
      /^\/interaction\/[^?]+$/.test(url) &&
      response.writeHead(200, { 'content-type': 'text/html' }).end('<a href="?submit">Submit</a>');
    await use(provider);
    await provider.close();
  },
  async mcp({ provider }, use) {
    const mcp = await startOAuthMcpServer(provider);
    await use(mcp);
    await mcp.close();
  },
  // The console is on `localhost`, which is another site than the provider's 127.0.0.1.
  async server({ provider, mcp }, use) {
    const port = await getPort({ host: '127.0.0.1' });
    const url = `http://localhost:${port}`;
    const env = { SYNCANIX_PUBLIC_URL: url, SYNCANIX_PRIVATE_HOSTS: `${provider.host},${mcp.host}` };
    const server = await startTestServer({ port, env });
    await server.admin.put('/mcp-servers/notes', { url: mcp.url });
    await use({ ...server, url });
    await server.close();
  },
});

const submitConsent = (page: Page) => page.getByRole('link', { name: 'Submit' }).click();

async function openProvider(page: Page, buttonName = 'Connect'): Promise<void> {
  await page.getByRole('button', { name: buttonName, exact: true }).click();
  await expect(page.getByRole('dialog')).toContainText('Visitors will act as the account that you connect.');
  await page.getByRole('button', { name: 'Continue to sign in' }).click();
  await page.waitForURL(/\/interaction\//);
}

test('an owner connects an account, reconnects it after a revocation, and disconnects it', async ({
  page,
  ui,
  server,
  provider,
}) => {
  const account = ui.getRegion('Account');
  await ui.goto('/mcp-servers/notes');
  await expect(account).toContainText('asks for authorization');
  await openProvider(page);
  await page.goBack();
  await openProvider(page);
  const callbackRequest = page.waitForRequest(/oauth\/callback\?/);
  await submitConsent(page);
  await expect(ui.getRegion('Its tools')).toContainText('Names the account.');
  await expect(page).toHaveURL(`${server.url}/mcp-servers/notes`);
  expect(await (await callbackRequest).headerValue('cookie')).toBeNull();

  await page.goto((await callbackRequest).url());
  await expect(account.getByRole('alert')).toContainText('already used');
  await expect(account).toContainText('Connected');

  await provider.revokeGrants();
  await page.reload();
  await expect(account).toContainText('Needs attention');
  await page.context().clearCookies({ domain: '127.0.0.1' });
  await openProvider(page, 'Reconnect');
  await submitConsent(page);
  await expect(ui.getRegion('Its tools')).toContainText('Names the account.');

  await ui.getButton('Disconnect').click();
  await ui.alertDialog.getByRole('button', { name: 'Disconnect' }).click();
  await expect(ui.toast).toContainText('revoked the access');
  await expect(account).toContainText('asks for authorization');
  await expect(ui.getRegion('Its tools')).toHaveCount(0);
});

test('a denial, an ended session and a deletion during the sign-in are each explained', async ({
  page,
  context,
  ui,
  server,
  provider,
}) => {
  await ui.goto('/mcp-servers/notes');
  provider.behavior.accountId = null;
  await openProvider(page);
  await submitConsent(page);
  await expect(ui.getRegion('Account').getByRole('alert')).toContainText('Access was denied');

  provider.behavior.accountId = 'ada';
  await openProvider(page);
  const secondTab = await context.newPage();
  await createConsoleDriver(secondTab, server.url).goto('/mcp-servers/notes');
  await openProvider(secondTab);

  await context.clearCookies({ domain: 'localhost' });
  await submitConsent(page);
  await ui.getField('Email').fill('owner@example.com');
  await ui.getField('Password').fill(PASSWORD);
  await ui.getButton('Sign in').click();
  await expect(ui.getRegion('Its tools')).toContainText('Names the account.');

  await ui.getButton('Delete').click();
  await expect(ui.alertDialog).toContainText('Its account is disconnected');
  await ui.alertDialog.getByRole('button', { name: 'Delete' }).click();
  await expect(page).toHaveURL(`${server.url}/mcp-servers`);
  await submitConsent(secondTab);
  await expect(secondTab.getByRole('alert')).toContainText('MCP server "notes" not found.');
  expect((await server.admin.get('/connections')).items).toEqual([]);
});
