import type { Page } from '@playwright/test';
import { expect, test } from '../../support/browser.ts';
import { getLaunchOptions } from '../../support/chromium.ts';
import { createToolCallReply } from '../../support/model.ts';
import { ABILITIES_SCRIPT, getLedger, getHandlerRuns } from './pages.ts';

test.use({ launchOptions: getLaunchOptions('--enable-features=WebMCP') });

test.beforeEach(async ({ page, site }) => {
  await page.goto(site.serveHtml('/blank', ''));
  // In CI the tests fail instead.
  test.skip(
    !process.env.CI && (await page.evaluate<boolean>('!document.modelContext?.getTools')),
    'This Chromium has no WebMCP.',
  );
});

const listToolNames = (page: Page) =>
  page.evaluate('document.modelContext.getTools().then((tools) => tools.map(({ name }) => name).sort())');

const executeAsAgent = (page: Page, name: string, args: object) =>
  page.evaluate(`document.modelContext.getTools()
    .then((tools) => document.modelContext.executeTool(tools.find(({ name }) => name === '${name}'), ${JSON.stringify(args)}))
    .then(JSON.parse)`);

test('the page’s WebMCP tools are governed abilities, and can be added and removed', async ({
  page,
  site,
  chat,
  model,
  server,
}) => {
  const script = `window.ran = []; window.removal = new AbortController();
    const createTool = (name, overrides) => ({ name, description: 'A test.', execute: (args) => (ran.push(name), args), ...overrides });
    document.modelContext.registerTool(createTool('look', { annotations: { readOnlyHint: true } }), { signal: removal.signal });
    document.modelContext.registerTool(createTool('forbidden'));
    window.addLater = () => document.modelContext.registerTool(createTool('book', { inputSchema: { type: 'object', properties: { seats: { type: 'integer' } } } }));`;
  await server.admin.put('/tools/forbidden', { kind: 'ability', enabled: false });
  await page.goto(site.servePage({ script }));
  await chat.open();
  model.enqueueReplies(createToolCallReply('look'), 'Looked.');
  await chat.say('Look');
  await expect(chat.log).toContainText('Looked.');
  expect(model.getToolNames()).toEqual(['look']);

  await page.evaluate('removal.abort(), addLater()');
  await expect.poll(async () => (await server.admin.request('GET', '/tools/book')).status).toBe(200);
  model.enqueueReplies(createToolCallReply('book', { seats: 2 }), 'Booked.');
  await chat.say('Book');
  await expect(chat.dialog).toBeVisible();
  expect(await getHandlerRuns(page)).toEqual(['look']);
  await chat.confirm();
  await expect(chat.log).toContainText('Booked.');
  expect([model.getToolNames(), model.getToolResults().at(-1)]).toEqual([['book'], '{"seats":2}']);
});

test('tools are found when they are listed with `source` and null fields', async ({
  page,
  site,
  chat,
  model,
}) => {
  // Chrome 160's shape, over the tools of the installed Chromium.
  const head = `<script>
    const context = document.modelContext;
    const [getTools, executeTool] = [context.getTools.bind(context), context.executeTool.bind(context)];
    const originals = new WeakMap();
    context.getTools = async () => (await getTools()).map((original) => {
      const { name, title, description } = original;
      const source = name === 'framed' ? frames[0] : window;
      const tool = { name, title, description, source, inputSchema: null, annotations: null };
      originals.set(tool, original);
      return tool;
    });
    context.executeTool = (tool, ...rest) => executeTool(originals.get(tool), ...rest);
    for (const name of ['ring', 'framed']) context.registerTool({ name, description: 'A test.', execute: () => 'rang' });
  </script>`;
  await page.goto(site.servePage({ head, body: '<iframe></iframe>' }));
  await chat.open();
  model.enqueueReplies(createToolCallReply('ring'), 'Rang.');
  await chat.say('Ring');
  await chat.confirm();
  await expect(chat.log).toContainText('Rang.');
  expect([model.getToolNames(), model.getToolResults()]).toEqual([['ring'], ['"rang"']]);
});

test('with the owner’s setting, the browser’s agent gets abilities through the same dialog and ledger', async ({
  page,
  site,
  chat,
  server,
}) => {
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  expect(await listToolNames(page)).toEqual([]);
  await server.admin.patch('/settings', { webMcp: true });
  await expect.poll(() => listToolNames(page)).toEqual(['add_note', 'count']);

  await page.evaluate('syncanix.close()');
  await page.reload();
  await expect.poll(() => listToolNames(page)).toEqual(['add_note', 'count']);
  expect(await executeAsAgent(page, 'count', {})).toEqual({ state: 'succeeded', result: 1 });
  expect(await executeAsAgent(page, 'add_note', { text: 7 })).toMatchObject({ state: 'failed' });
  const [declined] = await Promise.all([executeAsAgent(page, 'add_note', { text: 'no' }), chat.cancel()]);
  const [confirmed] = await Promise.all([executeAsAgent(page, 'add_note', { text: 'yes' }), chat.confirm()]);
  expect([declined, confirmed]).toMatchObject([
    { state: 'declined' },
    { state: 'succeeded', result: { saved: 'yes' } },
  ]);
  expect(await getHandlerRuns(page)).toEqual(['count', 'yes']);
  expect((await getLedger(server)).map(({ via }: any) => via)).toEqual(['agent', 'agent', 'agent']);

  await page.evaluate('syncanix.unregisterAction("count")');
  await expect.poll(() => listToolNames(page)).toEqual(['add_note']);
  await server.admin.patch('/settings', { killSwitch: true });
  await expect.poll(() => listToolNames(page)).toEqual([]);
});
