import type { Page } from '@playwright/test';
import { expect, test, type Site } from '../../support/browser.ts';
import { sendJson } from '../../support/http.ts';
import type { TestServer } from '../../support/server.ts';

const CSRF = 'csrf-token-of-the-site';

async function createBrowserTest(server: TestServer, site: Site) {
  await server.admin.put('/tools/rename', {
    kind: 'http',
    description: 'Renames the account.',
    parameters: [{ name: 'name' }],
    request: { method: 'POST', url: '/api/me' },
    output: ['name'],
  });
  site.addRoute('/api/me', ({ body }, response) => sendJson(response, { ...JSON.parse(body), card: '4242' }));
  const page = site.servePage({
    head: `<meta name="csrf-token" content="${CSRF}">`,
    headers: { 'set-cookie': 'session=ada; HttpOnly' },
  });
  const { id, url } = await server.admin.post('/tools/rename/browser-test', { page, args: { name: 'Ada' } });
  return {
    url,
    getTest: () => server.admin.get(`/browser-tests/${id}`),
    listRequests: () => site.received.filter((request) => request.url === '/api/me'),
  };
}

async function openFromConsole(page: Page, server: TestServer, url: string) {
  await page.goto('about:blank');
  await page.goto(url, { referer: `${server.url}/` });
}

test('the console’s link sends the request once, as the owner’s browser, and starts no chat', async ({
  page,
  server,
  site,
}) => {
  const { url, getTest, listRequests } = await createBrowserTest(server, site);
  expect(await server.admin.request('POST', '/tools/rename/test', {})).toMatchObject({
    status: 409,
    body: { error: { code: 'needs_browser' } },
  });
  await openFromConsole(page, server, url);
  await expect(page.getByRole('status')).toContainText('The test has run');
  expect(page.url()).toBe(`${site.url}/`);
  expect(listRequests()).toMatchObject([{ headers: { cookie: 'session=ada', 'x-csrf-token': CSRF } }]);
  expect((await getTest()).result).toMatchObject({
    request: { method: 'POST', url: `${site.url}/api/me`, headers: { 'x-csrf-token': '••••••••' } },
    response: { status: 200, body: '{"name":"Ada","card":"4242"}' },
    modelSees: '{"name":"Ada"}',
  });
  expect(await page.evaluate(() => indexedDB.databases())).toEqual([]);

  await openFromConsole(page, server, url);
  await expect(page.getByRole('status')).toContainText('used already');
  expect(listRequests()).toHaveLength(1);
});

test('a link that is opened from anywhere else sends nothing', async ({ page, server, site }) => {
  const { url, getTest, listRequests } = await createBrowserTest(server, site);
  await page.goto(url);
  await expect(page.getByRole('status')).toContainText('Nothing was sent');
  expect([listRequests(), (await getTest()).state]).toEqual([[], 'waiting']);
});

test('a test can’t be created for a page that is not allowed, or run on another origin', async ({
  page,
  server,
  site,
}) => {
  const { url, listRequests } = await createBrowserTest(server, site);
  await expect(
    server.admin.post('/tools/rename/browser-test', { page: 'https://other.example/' }),
  ).rejects.toThrow(/400.*allowed origins/);
  await openFromConsole(page, server, url.replace('127.0.0.1', 'localhost'));
  await expect(page.getByRole('status')).toContainText('could not finish');
  expect(listRequests()).toEqual([]);
});
