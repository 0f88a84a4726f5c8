import type { ServerResponse } from 'node:http';
import { expect, type Site } from '../../support/browser.ts';
import { createToolCallReply } from '../../support/model.ts';
import { signToken } from '../../support/server.ts';
import { ABILITIES_SCRIPT, getCallStates } from './pages.ts';
import { sendResponse, test } from './proxy.ts';

const OFFLINE_NOTICE = 'No connection';
const IDENTITY_UNAVAILABLE_NOTICE = 'Your sign-in could not be checked';
const RATE_LIMITED_NOTICE = 'Too many messages';
const PROVIDER_SCRIPT = `syncanix.setTokenProvider(async () => {
  const response = await fetch('/token', { cache: 'no-store' });
  if (!response.ok) throw new Error('No token');
  return response.text();
});`;

function serveToken(site: Site, jwt = '') {
  const endpoint = { status: 200 };
  site.addRoute('/token', (_, response) => response.writeHead(endpoint.status).end(jwt));
  return endpoint;
}

const sendErrorResponse = (response: ServerResponse, status: number, code: string, retryAfterMs?: number) =>
  sendResponse(
    response,
    status,
    'application/json',
    JSON.stringify({ error: { code, message: code, retryAfterMs } }),
  );

for (const timing of ['before', 'after'])
  test(`a token provider that fails ${timing} the chat opens is reported as the cause, and the message is sent when it recovers`, async ({
    page,
    site,
    chat,
    wire,
  }) => {
    const jwt = await signToken({ sub: 'a' });
    const endpoint = serveToken(site, jwt);
    await page.goto(site.servePage({ script: PROVIDER_SCRIPT }));
    if (timing === 'after') await chat.open();
    endpoint.status = 503;
    if (timing === 'before') await chat.launcher.click();
    await chat.say('Hello');
    await expect(page.getByRole('alert')).toContainText(IDENTITY_UNAVAILABLE_NOTICE);
    expect(wire.getCommandBodies('send')).toEqual([]);
    endpoint.status = 200;
    await expect(chat.log).toContainText(/Hello.*Done\./s);
    await expect(page.getByRole('alert')).toHaveCount(0);
    expect(wire.getCommandBodies('send')).toMatchObject([{ identity: jwt }]);
  });

test('a guest who is offline gets the offline notice, although the token provider fails first', async ({
  page,
  context,
  site,
  chat,
  wire,
}) => {
  serveToken(site);
  await page.goto(site.servePage({ script: PROVIDER_SCRIPT }));
  await chat.open();
  await context.setOffline(true);
  wire.intercept = (_, response) => response.destroy();
  await chat.say('Hello');
  await expect(page.getByRole('alert')).toContainText(OFFLINE_NOTICE);
  wire.intercept = undefined;
  await context.setOffline(false);
  await expect(chat.log).toContainText(/Hello.*Done\./s);
  await expect(page.getByRole('alert')).toHaveCount(0);
});

test('an outage of the identity provider’s keys is reported, and the message is sent after it', async ({
  page,
  site,
  chat,
  wire,
}) => {
  await page.goto(site.servePage());
  await chat.open();
  wire.intercept = ({ url }, response) =>
    url === '/v1/send' && sendErrorResponse(response, 503, 'identity_unavailable');
  await chat.say('Hello');
  await expect(page.getByRole('alert')).toContainText(IDENTITY_UNAVAILABLE_NOTICE);
  wire.intercept = undefined;
  await expect(chat.log).toContainText(/Hello.*Done\./s);
  await expect(page.getByRole('alert')).toHaveCount(0);
  const [first, ...repeats] = wire.getCommandBodies('send').map(({ ageMs }) => ageMs);
  expect([first, repeats.every((ageMs) => ageMs >= 0)]).toEqual([undefined, true]);
});

test('Try again sends a message that was rate limited', async ({ page, site, chat, server }) => {
  await server.admin.patch('/settings', { limits: { messagesPerVisitorMinute: 1 } });
  await page.goto(site.servePage());
  await chat.open();
  await chat.say('First');
  await expect(chat.log).toContainText('Done.');
  await chat.say('Second');
  await expect(page.getByRole('alert')).toContainText(RATE_LIMITED_NOTICE);
  await server.admin.patch('/settings', { limits: { messagesPerVisitorMinute: 100 } });
  await page.getByRole('button', { name: 'Try again' }).click();
  await expect(chat.log).toContainText(/Second.*Done\./s);
  await expect(chat.input).toHaveValue('');
  await expect(page.getByRole('alert')).toHaveCount(0);
});

for (const [code, text, buttonCount] of [
  ['rate_limited', RATE_LIMITED_NOTICE, 1],
  ['daily_limit', 'its limit for today', 0],
] as const)
  test(`the notice for ${code} clears after retryAfterMs, and the message stays in the draft`, async ({
    page,
    site,
    chat,
    wire,
  }) => {
    await page.goto(site.servePage());
    await chat.open();
    wire.intercept = ({ url }, response) => url === '/v1/send' && sendErrorResponse(response, 429, code, 100);
    await chat.say('Hello');
    await expect(page.getByRole('alert')).toContainText(text);
    await expect(page.getByRole('button', { name: 'Try again' })).toHaveCount(buttonCount);
    await expect(page.getByRole('alert')).toHaveCount(0);
    await expect(chat.input).toHaveValue('Hello');
    expect(wire.getCommandBodies('send')).toHaveLength(1);
  });

test('Try again repeats a rejected Cancel', async ({ page, site, chat, wire, model, server }) => {
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  model.enqueueReplies(createToolCallReply('add_note', { text: 'milk' }));
  await chat.say('Note');
  wire.intercept = ({ url }, response) =>
    url === '/v1/decide' && sendErrorResponse(response, 429, 'rate_limited', 60_000);
  await chat.cancel();
  await expect(page.getByRole('alert')).toContainText(RATE_LIMITED_NOTICE);
  wire.intercept = undefined;
  await page.getByRole('button', { name: 'Try again' }).click();
  await expect.poll(() => getCallStates(server)).toEqual(['declined']);
});

test('the notice in a dialog stays while the server is down, and clears when it is back', async ({
  page,
  site,
  chat,
  wire,
  model,
}) => {
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  model.enqueueReplies(createToolCallReply('add_note', { text: 'milk' }));
  await chat.say('Note');
  await expect(chat.dialog).toBeVisible();
  wire.intercept = (_, response) => response.destroy();
  await chat.confirm();
  await expect(chat.dialog).toContainText(OFFLINE_NOTICE);
  wire.intercept = undefined;
  await expect(page.getByText(OFFLINE_NOTICE)).toHaveCount(0);
  await expect(chat.dialog).toBeVisible();
});

test('a command that fails while the stream is connected leaves no offline notice', async ({
  page,
  site,
  chat,
  wire,
}) => {
  await page.goto(site.servePage());
  await chat.open();
  wire.intercept = ({ url }, response) => url === '/v1/conversations' && sendResponse(response, 503);
  await page.getByRole('button', { name: 'Earlier conversations' }).click();
  await expect(page.getByText('This could not be loaded.')).toBeVisible();
  await expect(page.getByText(OFFLINE_NOTICE)).toHaveCount(0);
});

test('a click on the launcher while the server is down shows a notice, which clears', async ({
  page,
  site,
  chat,
  wire,
}) => {
  await page.goto(site.servePage());
  wire.intercept = (_, response) => response.destroy();
  await chat.launcher.click();
  await expect(page.getByRole('alert')).toHaveText('The assistant is unavailable.');
  await expect(page.getByRole('alert')).toHaveCount(0);
  await chat.launcher.click();
  await expect(page.getByRole('alert')).toBeVisible();
  wire.intercept = undefined;
  await chat.open();
  expect(await page.getByRole('alert').count()).toBe(0);
});

test('a chat whose worker could not be fetched shows a notice, and reconnects automatically', async ({
  page,
  site,
  chat,
  wire,
}) => {
  await page.goto(site.servePage());
  wire.intercept = ({ url }, response) => url.includes('/worker-') && sendResponse(response, 503);
  await chat.launcher.click();
  await expect(page.getByRole('alert')).toContainText(OFFLINE_NOTICE);
  wire.intercept = undefined;
  await expect(chat.log).toContainText('How can I help?');
  await expect(page.getByRole('alert')).toHaveCount(0);
});
