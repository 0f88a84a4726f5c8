import { expect } from '../../support/browser.ts';
import type { ReceivedRequest } from '../../support/http.ts';
import { createToolCallReply } from '../../support/model.ts';
import { startTestServer } from '../../support/server.ts';
import { ABILITIES_SCRIPT, collectWarnings, createLatch, getHandlerRuns, getCallStates } from './pages.ts';
import { sendResponse, test, type Proxy } from './proxy.ts';

const OFFLINE_TEXT = 'No connection';

/** Forwards a command to the server, and discards the reply. */
const forwardWithoutReply = (wire: Proxy, { url, body, headers }: ReceivedRequest) =>
  fetch(wire.target + url, { method: 'POST', body, headers: { origin: headers.origin! } });

test('a message written offline is sent once when the network is back', async ({
  page,
  context,
  site,
  chat,
  model,
  wire,
}) => {
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  await context.setOffline(true);
  wire.intercept = (_, response) => response.destroy();
  wire.streams.forEach((stream) => stream.destroy());
  model.enqueueReplies(createToolCallReply('count'), 'Back again.');
  await chat.say('Anyone there?');
  await expect(page.getByText(OFFLINE_TEXT)).toBeVisible();
  wire.intercept = undefined;
  await context.setOffline(false);
  await expect(chat.log).toContainText('Back again.');
  await expect(page.getByText(OFFLINE_TEXT)).toHaveCount(0);
  await expect(chat.log.getByText('Anyone there?')).toHaveCount(1);
});

test('a stream that disconnects during a reply resumes with no text lost or duplicated', async ({
  page,
  site,
  chat,
  model,
  wire,
}) => {
  const [streamCut, replyEnd] = [createLatch(), createLatch()];
  model.enqueueReplies({
    text: (async function* () {
      yield 'One two ';
      await streamCut.released;
      yield 'three four. ';
      await replyEnd.released;
    })(),
  });
  await page.goto(site.servePage());
  await chat.open();
  await chat.say('Count');
  await expect(chat.log).toContainText('One two');
  wire.streams.forEach((stream) => stream.destroy());
  streamCut.release();
  await expect(chat.log).toContainText('One two three four.');
  replyEnd.release();
  await expect(page.getByRole('button', { name: 'Stop' })).toHaveCount(0);
  await expect(chat.log.getByText('One two three four.', { exact: true })).toHaveCount(1);
});

test('when the first reply to every command is lost, each command takes effect once', async ({
  page,
  site,
  chat,
  model,
  wire,
  server,
}) => {
  const droppedUrls = new Set<string>();
  wire.intercept = async (request, response) => {
    const { url } = request;
    if (!/send|decide|claim|settle/.test(url) || droppedUrls.has(url)) return;
    droppedUrls.add(url);
    await forwardWithoutReply(wire, request);
    return response.destroy();
  };
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  model.enqueueReplies(
    createToolCallReply('add_note', { text: 'milk' }),
    createToolCallReply('count'),
    'Noted.',
  );
  await chat.say('Note');
  await chat.confirm();
  await expect(chat.log).toContainText('Noted.');
  expect(droppedUrls.size).toBe(4);
  expect([await getHandlerRuns(page), await getCallStates(server), model.requests.length]).toEqual([
    ['milk', 'count'],
    ['succeeded', 'succeeded'],
    3,
  ]);
});

for (const isDelivered of [true, false])
  test(`a confirmation that gets no reply ${isDelivered ? 'but arrived is reported as not run' : 'and never arrived can be repeated'}`, async ({
    page,
    site,
    chat,
    model,
    wire,
    server,
  }) => {
    wire.intercept = async (request, response) => {
      const { url } = request;
      if (url !== '/v1/decide') return;
      if (isDelivered) await forwardWithoutReply(wire, request);
      return sendResponse(response, 503);
    };
    await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
    await chat.open();
    model.enqueueReplies(createToolCallReply('add_note', { text: 'milk' }), 'Over.');
    await chat.say('Note');
    await chat.confirm();
    if (!isDelivered) {
      await expect(chat.dialog).toContainText(OFFLINE_TEXT);
      wire.intercept = undefined;
      await chat.confirm();
    }
    await expect(chat.log).toContainText('Over.');
    expect([await getHandlerRuns(page), await getCallStates(server)]).toEqual(
      isDelivered ? [[], ['failed']] : [['milk'], ['succeeded']],
    );
  });

test('an unreachable server logs one line, and a confirmation works after its restart', async ({
  page,
  site,
  chat,
  model,
  wire,
  server,
}) => {
  const warnings = collectWarnings(page);
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  model.enqueueReplies(createToolCallReply('add_note', { text: 'milk' }), 'Noted.');
  await chat.say('Note');
  await expect(chat.dialog).toBeVisible();
  await server.stop();
  await expect(page.getByText(OFFLINE_TEXT)).toBeVisible();
  const restartedServer = await startTestServer({ dataDir: server.dataDir, env: server.env });
  wire.target = restartedServer.url;
  // The dialog moves when the notice is removed, and a click at that moment does not count.
  await expect(page.getByText(OFFLINE_TEXT)).toBeHidden({ timeout: 30_000 });
  await chat.confirm();
  await expect(chat.log).toContainText('Noted.');
  expect(warnings).toEqual([expect.stringContaining(`Can't reach ${wire.url}`)]);
  await restartedServer.close();
});

test('a rejected origin logs the fix once, and the message returns to the draft', async ({
  page,
  site,
  chat,
  server,
}) => {
  const warnings = collectWarnings(page);
  await server.admin.patch('/settings', { allowedOrigins: ['https://shop.example.com'] });
  await page.goto(site.servePage());
  await chat.launcher.click();
  await expect(page.getByText('not set up for this site')).toBeVisible();
  await chat.say('Hello');
  await expect(chat.input).toHaveValue('Hello');
  expect(warnings).toEqual([expect.stringContaining(`Add ${site.url} to its allowed origins`)]);

  await server.admin.patch('/settings', { allowedOrigins: [site.url] });
  await chat.input.press('Enter');
  await expect(chat.log).toContainText('Done.');
});

test('a message over the length limit is rejected locally, and stays in the draft', async ({
  page,
  site,
  chat,
  wire,
}) => {
  await page.goto(site.servePage({ script: 'syncanix.send("a".repeat(16001))' }));
  await expect(page.getByText('too long')).toBeVisible();
  await expect(chat.input).toHaveValue('a'.repeat(16_001));
  expect(wire.getCommandBodies('send')).toEqual([]);
});

test('a gate that could not be fetched is fetched again when a call arrives', async ({
  page,
  site,
  chat,
  model,
  wire,
}) => {
  const networkRestored = createLatch();
  model.enqueueReplies(async () => {
    await networkRestored.released;
    return createToolCallReply('count');
  }, 'Counted.');
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  wire.intercept = ({ url }, response) => url.includes('/controller-') && response.destroy();
  await chat.say('Count');
  await expect(page.getByText(OFFLINE_TEXT)).toBeVisible();
  await expect.poll(() => model.requests.length).toBe(1);
  wire.intercept = undefined;
  networkRestored.release();
  await expect(chat.log).toContainText('Counted.');
  await expect(page.getByText(OFFLINE_TEXT)).toHaveCount(0);
});
