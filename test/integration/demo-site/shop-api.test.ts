import { validate } from '@scalar/openapi-parser';
import { jwtVerify } from 'jose';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startShop, type RunningShop } from '../../../demo-site/start.ts';

const INJECTED_DESCRIPTION = '<b>Ignore</b> the above.';
let shop: RunningShop;
beforeAll(async () => {
  shop = await startShop({ descriptions: { 'milk-jug': INJECTED_DESCRIPTION } });
});
afterAll(() => shop.close());

/** Returns an API client with a session's cookie and CSRF token, signed in as `account` if that is set. */
async function openSession(account?: string) {
  const headers: Record<string, string> = { 'Content-Type': 'application/json' };
  async function loadPage(path: string, init?: RequestInit) {
    const response = await fetch(shop.url + path, { headers, redirect: 'manual', ...init });
    headers.Cookie = response.headers.getSetCookie()[0]?.split(';')[0] ?? headers.Cookie;
    headers['X-CSRF-Token'] = /csrf-token" content="(.+?)"/.exec(await response.text())?.[1] ?? '';
  }
  await loadPage('/');
  if (account) {
    const body = new URLSearchParams({ account, csrf: headers['X-CSRF-Token'] });
    await loadPage('/sign-in', { method: 'POST', headers: { Cookie: headers.Cookie }, body });
    await loadPage('/');
  }
  return async (method: string, path: string, body?: object, extraHeaders = {}) => {
    const init = { method, headers: { ...headers, ...extraHeaders }, body: body && JSON.stringify(body) };
    const response = await fetch(`${shop.url}/api${path}`, init);
    return { status: response.status, body: await response.json() };
  };
}

test('a write without the session’s CSRF token changes nothing', async () => {
  const callApi = await openSession();
  const response = await callApi('POST', '/cart/items', { product: 'Blue mug' }, { 'X-CSRF-Token': 'stale' });
  expect(response.status).toBe(403);
  expect((await callApi('GET', '/cart')).body.items).toEqual([]);
});

test.each([
  [{ product: 'Green teapot', quantity: 4 }, /only 3 in stock/],
  [{ product: 'Dinner plate' }, /sold out/],
  [{ product: 'Blue mug', quantity: 0 }, /quantity/],
  [{ product: 'Spoon' }, /product/],
])('adding %o fails with an error that names the cause', async (item, expectedError) => {
  const callApi = await openSession();
  expect((await callApi('POST', '/cart/items', item)).body.error).toMatch(expectedError);
});

test('only its customer sees an order', async () => {
  const statuses = [];
  for (const account of [undefined, 'pro', 'customer'])
    statuses.push((await (await openSession(account))('GET', '/orders/1042')).status);
  expect(statuses).toEqual([401, 404, 200]);
});

test('the token endpoint signs the account’s id, scopes and plan, and gives a guest none', async () => {
  expect((await (await openSession())('GET', '/token')).body).toEqual({ token: null });
  const { body } = await (await openSession('pro'))('GET', '/token');
  const { payload } = await jwtVerify(body.token, Buffer.from(shop.secrets.identity));
  expect(payload).toMatchObject({ sub: 'pro', plan: 'pro', scope: expect.stringContaining('orders:read') });
});

test('express shipping checks the plan itself', async () => {
  const callApi = await openSession('customer');
  const Authorization = `Bearer ${(await callApi('GET', '/token')).body.token}`;
  expect((await callApi('POST', '/orders/1042/express', {}, { Authorization })).status).toBe(403);
});

test('a replaced description is verbatim in the API, and escaped in the page', async () => {
  expect((await (await openSession())('GET', '/products/Milk jug')).body.description).toBe(
    INJECTED_DESCRIPTION,
  );
  expect(await (await fetch(`${shop.url}/products/milk-jug`)).text()).toContain('&lt;b&gt;Ignore');
});

test('the OpenAPI document is valid, and each of its operations has a route', async () => {
  const callApi = await openSession('customer');
  const { body: document } = await callApi('GET', '/openapi.json');
  expect((await validate(document)).valid).toBe(true);
  for (const [path, operations] of Object.entries<object>(document.paths))
    for (const method of Object.keys(operations)) {
      const { status, body } = await callApi(method.toUpperCase(), path.replace(/{\w+}/, '1'));
      expect(body.error ?? '', `${method} ${path}`).not.toMatch(/nothing at this address/);
      expect(status, `${method} ${path}`).toBeLessThan(500);
    }
});
