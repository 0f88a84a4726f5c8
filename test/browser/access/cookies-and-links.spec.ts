import { expect, test } from '../../support/browser.ts';
import { signIn } from '../../support/team.ts';

test('the site, on another port of the same host, can’t act with the owner’s cookie', async ({
  page,
  site,
  server,
}) => {
  await signIn(page.context(), server);
  const postInvitation = (url: string) =>
    fetch(`${url}/api/team/invitations`, {
      method: 'POST',
      mode: 'no-cors',
      credentials: 'include',
      body: '{"role":"owner"}',
    }).then(() => {});
  await page.goto(site.servePage({ attributes: null }));
  await page.evaluate(postInvitation, server.url);
  expect((await server.admin.get('/team/invitations')).items).toEqual([]);

  await page.goto(`${server.url}/healthz`);
  await page.evaluate(postInvitation, server.url);
  expect((await server.admin.get('/team/invitations')).items).toHaveLength(1);
});

test('the site can’t put the console in a frame', async ({ page, site, server }) => {
  await signIn(page.context(), server);
  const failedRequest = page.waitForEvent('requestfailed');
  await page.goto(site.servePage({ attributes: null, body: `<iframe src="${server.url}/tools"></iframe>` }));
  expect((await failedRequest).failure()?.errorText).toBe('net::ERR_BLOCKED_BY_RESPONSE');
});
