import { expect } from '../../support/browser.ts';
import { createToolCallReply } from '../../support/model.ts';
import { ABILITIES_SCRIPT, collectWarnings } from './pages.ts';
import { sendResponse, serveNextBuild, test, type Proxy } from './proxy.ts';

const listFetchedPaths = (wire: Proxy) => wire.received.map(({ url }) => url.replace(/-[\w-]{8}\.js$/, ''));

const LIST_STORED_KEYS = `(async () => [
  ...Object.keys(localStorage), ...Object.keys(sessionStorage), ...(await indexedDB.databases()), document.cookie,
].filter(Boolean))()`;

test('before the first open, nothing is stored and nothing but code is fetched', async ({
  page,
  site,
  chat,
  wire,
}) => {
  const script = `${ABILITIES_SCRIPT} syncanix.setContext({ a: 1 }); syncanix.setUser('a'); syncanix.setUser('b'); syncanix.reset();`;
  await page.goto(site.servePage({ script }));
  await expect(chat.launcher).toBeVisible();
  expect(listFetchedPaths(wire)).toEqual(['/widget.js']);
  await Promise.all([page.waitForEvent('requestfinished'), chat.launcher.hover()]);
  await page.reload();
  await Promise.all([
    page.waitForEvent('requestfinished', (request) => request.url().includes('/chat-')),
    chat.launcher.focus(),
  ]);
  expect(new Set(listFetchedPaths(wire))).toEqual(new Set(['/widget.js', '/assets/chat']));
  expect(page.workers()).toEqual([]);
  expect(await page.evaluate(LIST_STORED_KEYS)).toEqual([]);
});

test('callbacks run in order before and after load, and an exception in one does not stop the others', async ({
  page,
  site,
  chat,
}) => {
  const head = `<script>window.order = []; window.syncanix = [() => order.push(1), () => { throw new Error('mine'); }, () => order.push(2)];</script>`;
  await page.goto(site.servePage({ head }));
  await expect(chat.launcher).toBeVisible();
  expect(await page.evaluate('syncanix.push(() => order.push(3)), order')).toEqual([1, 2, 3]);
});

test('an invalid definition throws a TypeError that names the field', async ({ page, site, chat }) => {
  await page.goto(site.servePage());
  await expect(chat.launcher).toBeVisible();
  const getThrownError = (call: string) =>
    page.evaluate(`try { ${call}; 'nothing' } catch (error) { String(error) }`);
  const invalidValues = {
    name: ['undefined', '"add to cart"', '"a".repeat(65)', '7'],
    description: ['undefined', '""', '"a".repeat(4001)'],
    title: ['{}'],
    execute: ['undefined'],
    undo: ['true'],
    permission: ['"root"'],
    confirm: ['{}'],
    timeoutMs: ['0', 'NaN', '1e9', '"100"'],
    inputSchema: [
      '[]',
      '"text"',
      '{ type: "string" }',
      '{ "~standard": {} }',
      '((o) => (o.o = o))({})',
      '{ a: "a".repeat(64000) }',
    ],
  };
  for (const [field, values] of Object.entries(invalidValues))
    for (const value of values)
      expect(
        await getThrownError(
          `syncanix.registerAction({ name: 'a', description: 'A.', execute() {}, ${field}: ${value} })`,
        ),
        value,
      ).toMatch(new RegExp(`^TypeError: Syncanix: ${field}.* must be `));
  expect(await getThrownError('syncanix.registerAction()')).toContain('name must be');
  expect(await getThrownError('syncanix.setPosition("middle")')).toContain('position must be');
  expect(await getThrownError('syncanix.setContext({ n: 1n })')).toContain('context must be');
  expect(
    await getThrownError(
      `for (let n = 0; n < 129; n++) syncanix.registerAction({ name: 'a' + n, description: 'A.', execute() {} })`,
    ),
  ).toMatch(/a128.*128/);
});

test('the launcher follows the position, the page’s language and the site’s own text', async ({
  page,
  site,
}) => {
  await page.goto(site.servePage({ lang: 'de-AT', attributes: 'data-position="top-left"' }));
  const launcher = page.getByRole('button');
  await expect(launcher).toHaveAccessibleName('Assistent öffnen');
  expect(await launcher.boundingBox()).toMatchObject({ x: 20, y: 20 });
  await page.evaluate('document.documentElement.lang = "ja"; syncanix.setPosition("bottom-right")');
  await expect(launcher).toHaveAccessibleName('Open assistant');
  expect(await launcher.boundingBox()).toMatchObject({ x: 1204, y: 644 });
  await page.evaluate('syncanix.setTexts({ launcher: "Ask us", message: "Question" })');
  await page.getByRole('button', { name: 'Ask us' }).click();
  await expect(page.getByRole('textbox', { name: 'Question' })).toBeFocused();
});

test('with no launcher, send opens the panel, and listeners receive new events but not history', async ({
  page,
  site,
  chat,
  model,
}) => {
  const script = `${ABILITIES_SCRIPT} window.heard = [];
    syncanix.setContext({ aisle: 'teapots' });
    syncanix.on('message', () => { throw new Error('mine'); });
    syncanix.on('open', () => heard.push('never'))();
    for (const name of ['open', 'close', 'message', 'call'])
      syncanix.on(name, (detail) => heard.push([name, detail?.role, detail?.text, detail?.tool, detail?.state].filter(Boolean).join(' ')));`;
  await page.goto(site.servePage({ script, attributes: 'data-launcher="none"' }));
  await page.waitForFunction('window.heard');
  await expect(chat.launcher).toHaveCount(0);
  model.enqueueReplies(createToolCallReply('count'), 'One.');
  await page.evaluate('syncanix.send("Count")');
  await expect(chat.log).toContainText('One.');
  expect(JSON.stringify(model.requests[0])).toContain('teapots');
  const events = (await page.evaluate('heard')) as string[];
  expect(events.filter((line) => line !== 'call count running')).toEqual([
    'open',
    'message visitor Count',
    'call count ready',
    'call count succeeded',
    'message assistant One.',
  ]);

  await page.reload();
  await expect(chat.log).toContainText('One.');
  expect(await page.evaluate('syncanix.close(), heard')).toEqual(['close']);
  await expect(chat.input).toBeHidden();
});

test('a copy on another origin finds the server by data-server, and a second copy does nothing', async ({
  page,
  site,
  chat,
  server,
}) => {
  const code = await (await fetch(`${server.url}/widget.js`)).text();
  const copy = site.addRoute('/copy.js', (_, response) =>
    sendResponse(response, 200, 'text/javascript; charset=utf-8', code),
  );
  await page.goto(
    site.servePage({
      attributes: null,
      body: `<p id="syncanix"></p>${`<script src="${copy}" data-server="${server.url}/"></script>`.repeat(2)}`,
    }),
  );
  await expect(page.locator('syncanix-widget')).toHaveCount(1);
  await chat.open();
});

test('a failed fetch of the widget logs the cause, and the next click retries', async ({
  page,
  site,
  chat,
  wire,
}) => {
  const warnings = collectWarnings(page);
  await page.goto(site.servePage({ script: 'syncanix.on("error", ({ code }) => (window.code = code))' }));
  wire.intercept = ({ url }, response) => url !== '/widget.js' && sendResponse(response, 503);
  await chat.launcher.click();
  await page.waitForFunction('window.code === "load_failed"');
  expect(warnings).toEqual([expect.stringContaining('script-src')]);
  wire.intercept = undefined;
  await chat.open();
});

test.describe('after the server is upgraded', () => {
  for (const isPrefetched of [false, true])
    test(`a page with the old ${isPrefetched ? 'widget' : 'loader'} still chats`, async ({
      page,
      site,
      chat,
      wire,
      model,
    }) => {
      await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
      await expect(chat.launcher).toBeVisible();
      if (isPrefetched) await Promise.all([page.waitForEvent('requestfinished'), chat.launcher.hover()]);
      serveNextBuild(wire);
      await chat.open();
      model.enqueueReplies(createToolCallReply('count'), 'One.');
      await chat.say('Count');
      await expect(chat.log).toContainText('One.');
    });

  test('an open chat continues its turn in the new widget', async ({ page, site, chat, wire, model }) => {
    await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
    await chat.open();
    serveNextBuild(wire);
    model.enqueueReplies(createToolCallReply('count'), 'One.');
    await chat.say('Count');
    await expect(chat.log).toContainText('One.');
    await expect(chat.input).toHaveValue('');
  });
});
