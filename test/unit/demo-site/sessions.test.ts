import { Hono } from 'hono';
import { expect, test } from 'vitest';
import { createSessionMiddleware, type SessionEnv } from '../../../demo-site/sessions/sessions.ts';

test('a request that a sign-in overtook has neither the new session nor a cookie to replace it', async () => {
  const app = new Hono<SessionEnv>()
    .use(createSessionMiddleware())
    .get('/', (c) => c.text(c.var.session.csrfToken))
    .get('/renew', (c) => {
      c.var.renewSession();
      return c.text(c.var.session.csrfToken);
    });
  const cookie = (await app.request('/')).headers.getSetCookie()[0]!.split(';')[0]!;
  const renewal = await app.request('/renew', { headers: { cookie } });
  expect(renewal.headers.getSetCookie()).toHaveLength(1);

  const lateResponse = await app.request('/', { headers: { cookie } });
  expect(lateResponse.headers.getSetCookie()).toEqual([]);
  expect(await lateResponse.text()).not.toBe(await renewal.text());
});
