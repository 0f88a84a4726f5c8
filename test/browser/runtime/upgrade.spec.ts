// A tab that stays open over a server upgrade. The proxy stands for the new release: it serves the same build under
// other file names, names that build in the setup event, and no longer has the old files.
import type { Page } from '@playwright/test';
import { expect } from '../../support/browser.ts';
import { createToolCallReply } from '../../support/model.ts';
import { startTestServer } from '../../support/server.ts';
import { ABILITIES_SCRIPT, createReadAbilityScript, getCallStates, getHandlerRuns } from './pages.ts';
import { serveNextBuild, test, toNextBuild, type Proxy } from './proxy.ts';

const PAGE_SCRIPT = `${ABILITIES_SCRIPT} window.errors = []; syncanix.on('error', ({ code }) => errors.push(code));`;
const FORBID_STORAGE = `
  delete window.Worker;
  for (const name of ['localStorage', 'sessionStorage', 'indexedDB'])
    Object.defineProperty(window, name, { get() { throw new DOMException('Denied', 'SecurityError'); } });`;
/** More than twice the interval at which an outdated widget checks whether it is idle. */
const SETTLE_TIME_MS = 2_500;

const setNextWidgetFile = (event: any) =>
  event.type === 'setup' ? { ...event, widgetFile: toNextBuild(event.widgetFile) } : event;

function disconnectStreams(wire: Proxy) {
  for (const stream of wire.streams) stream.destroy();
}

function upgradeServer(wire: Proxy) {
  serveNextBuild(wire);
  wire.rewriteEvent = setNextWidgetFile;
  disconnectStreams(wire);
}

const countRequests = (wire: Proxy, prefix: string) =>
  wire.received.filter(({ url }) => url.startsWith(prefix)).length;

/** A build fetches its worker when it starts. */
const hasNextBuildStarted = (wire: Proxy) => countRequests(wire, '/assets/next/worker-') > 0;

async function waitForNextBuild(wire: Proxy) {
  await expect.poll(() => hasNextBuildStarted(wire), { timeout: 30_000 }).toBe(true);
}

const getErrors = (page: Page) => page.evaluate<string[]>('errors');

for (const isStorageForbidden of [false, true])
  test(`an idle widget replaces itself after a restart, and keeps its conversation and draft (storage forbidden: ${isStorageForbidden})`, async ({
    page,
    site,
    chat,
    model,
    server,
    wire,
  }) => {
    if (isStorageForbidden) await page.addInitScript(FORBID_STORAGE);
    // The new build must not apply this earlier sign-out again.
    await page.goto(site.servePage({ script: `${PAGE_SCRIPT} syncanix.reset();` }));
    await chat.open();
    model.enqueueReplies(createToolCallReply('count'), 'Counted.');
    await chat.say('Count');
    await expect(chat.log).toContainText('Counted.');
    await chat.input.fill('Note mi');

    await server.stop();
    const upgradedServer = await startTestServer({ dataDir: server.dataDir, env: server.env });
    try {
      wire.target = upgradedServer.url;
      upgradeServer(wire);
      await waitForNextBuild(wire);
      await expect(chat.log).toContainText('Counted.');
      await expect(chat.input).toHaveValue('Note mi');
      await expect(chat.input).toBeFocused();

      model.enqueueReplies(createToolCallReply('add_note', { text: 'milk' }), 'Noted.');
      await page.keyboard.type('lk');
      await page.keyboard.press('Enter');
      await chat.confirm();
      await expect(chat.log).toContainText(/Counted\..*Note milk.*Noted\./s);
      // A reload would have emptied this list.
      expect(await getHandlerRuns(page)).toEqual(['count', 'milk']);
      expect(
        new Set(
          wire.getCommandBodies('send').map(({ token, tab, conversation }) => token + tab + conversation),
        ).size,
      ).toBe(1);
      expect(countRequests(wire, '/chat.js')).toBe(1);
      await expect(page.locator('syncanix-widget')).toHaveCount(1);
      expect(page.workers()).toHaveLength(isStorageForbidden ? 0 : 1);
    } finally {
      await upgradedServer.close();
    }
  });

test('the replacement waits for a running ability, which runs once and reports its result', async ({
  page,
  site,
  chat,
  model,
  server,
  wire,
}) => {
  const slowAbility = createReadAbilityScript(
    'slow',
    '() => new Promise((resolve) => { ran.push("slow"); window.finishAbility = resolve; })',
  );
  await page.goto(site.servePage({ script: PAGE_SCRIPT + slowAbility }));
  await chat.open();
  model.enqueueReplies(createToolCallReply('slow'), 'Finished.');
  await chat.say('Go');
  await page.waitForFunction('window.finishAbility');

  upgradeServer(wire);
  await expect.poll(() => countRequests(wire, '/assets/next/chat-')).toBe(1);
  await page.waitForTimeout(SETTLE_TIME_MS);
  expect(hasNextBuildStarted(wire)).toBe(false);

  await page.evaluate('finishAbility("result of slow")');
  await waitForNextBuild(wire);
  await expect(chat.log).toContainText('Finished.');
  expect(await getHandlerRuns(page)).toEqual(['slow']);
  expect(await getCallStates(server)).toEqual(['succeeded']);
  expect(model.getToolResults()).toEqual([expect.stringContaining('result of slow')]);
});

test('the replacement waits for a pause in typing, and does not split the draft', async ({
  page,
  site,
  chat,
  wire,
}) => {
  const text = 'A sentence that is still being typed.';
  await page.goto(site.servePage({ script: PAGE_SCRIPT }));
  await chat.open();
  await chat.input.fill('>');

  upgradeServer(wire);
  await expect.poll(() => countRequests(wire, '/assets/next/chat-'), { intervals: [25] }).toBe(1);
  await page.keyboard.type(text, { delay: 60 });
  expect(hasNextBuildStarted(wire)).toBe(false);

  await waitForNextBuild(wire);
  await expect(chat.input).toHaveValue(`>${text}`);
});

test('an open confirmation dialog survives the replacement, and its call runs once', async ({
  page,
  site,
  chat,
  model,
  server,
  wire,
}) => {
  await page.goto(site.servePage({ script: PAGE_SCRIPT }));
  await chat.open();
  model.enqueueReplies(createToolCallReply('add_note', { text: 'milk' }), 'Noted.');
  await chat.say('Note');
  await expect(chat.dialog).toBeVisible();

  upgradeServer(wire);
  await waitForNextBuild(wire);
  await chat.confirm();
  await expect(chat.log).toContainText('Noted.');
  expect([await getHandlerRuns(page), await getCallStates(server)]).toEqual([['milk'], ['succeeded']]);
});

test('a half-filled command form survives the replacement', async ({ page, site, chat, wire }) => {
  await page.goto(site.servePage({ script: PAGE_SCRIPT }));
  await chat.open();
  await chat.input.fill('/note');
  await page.getByRole('option', { name: /Add note/ }).click();
  const field = page.locator('[part=form]').getByRole('textbox');
  await field.fill('milk');

  upgradeServer(wire);
  await waitForNextBuild(wire);
  await expect(field).toHaveValue('milk');
  await field.press('Enter');
  await chat.confirm();
  await expect.poll(() => getHandlerRuns(page)).toEqual(['milk']);
  await expect(field).toBeHidden();
});

test('the replacement leaves the focus in a field of the host page', async ({ page, site, chat, wire }) => {
  await page.goto(site.servePage({ script: PAGE_SCRIPT, body: '<input id="search">' }));
  await chat.open();
  await chat.say('Hello');
  await expect(chat.log).toContainText('Done.');
  await page.locator('#search').click();

  upgradeServer(wire);
  await waitForNextBuild(wire);
  await expect(chat.log).toContainText('Done.');
  await expect(page.locator('#search')).toBeFocused();
});

test('unknown items are skipped without an error, and cause a replacement once a new build exists', async ({
  page,
  site,
  chat,
  wire,
}) => {
  wire.rewriteEvent = (event) => {
    if (event.type !== 'sync') return event;
    const unknownItems = [
      { type: 'chart', id: 'chart', seq: 100 },
      { type: 'notice', id: 'notice', seq: 101, code: 'handed_off' },
    ];
    return { ...event, items: [...unknownItems, ...event.items] };
  };
  await page.goto(site.servePage({ script: PAGE_SCRIPT }));
  await chat.open();
  await chat.say('Hello');
  await expect(chat.log).toContainText(/Hello.*Done\./s);
  expect(await getErrors(page)).toEqual([]);
  expect(countRequests(wire, '/chat.js')).toBeGreaterThan(0);
  expect(countRequests(wire, '/assets/worker-')).toBe(1);

  serveNextBuild(wire);
  await waitForNextBuild(wire);
  await expect(chat.log).toContainText(/Hello.*Done\./s);
});

test('servers that alternate between two builds cause one replacement', async ({
  page,
  site,
  chat,
  wire,
}) => {
  await page.goto(site.servePage({ script: PAGE_SCRIPT }));
  await chat.open();
  upgradeServer(wire);
  await waitForNextBuild(wire);

  for (const rewriteEvent of [undefined, setNextWidgetFile, undefined]) {
    await expect.poll(() => wire.streams.size).toBe(1);
    const streamCount = countRequests(wire, '/v1/events');
    wire.rewriteEvent = rewriteEvent;
    disconnectStreams(wire);
    await expect.poll(() => countRequests(wire, '/v1/events')).toBeGreaterThan(streamCount);
    await page.waitForTimeout(SETTLE_TIME_MS);
  }
  expect(countRequests(wire, '/chat.js')).toBe(1);
  await chat.say('Hello');
  await expect(chat.log).toContainText('Done.');
});
