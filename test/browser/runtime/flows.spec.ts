import type { Page } from '@playwright/test';
import { createChatDriver, expect } from '../../support/browser.ts';
import { createToolCallReply } from '../../support/model.ts';
import {
  ABILITIES_SCRIPT,
  createLatch,
  getLedger,
  getHandlerRuns,
  createReadAbilityScript,
  getCallStates,
} from './pages.ts';
import { test } from './proxy.ts';

const ADD_NOTE_REPLY = createToolCallReply('add_note', { text: 'milk' });

const setHidden = (page: Page, hidden: boolean) =>
  page.evaluate(`Object.defineProperty(document, 'hidden', { value: ${hidden}, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'))`);

for (const [navigationMethod, execute] of [
  ['assigns the location', '() => (location.assign("/next"), "going")'],
  ['submits a form', '() => (document.forms[0].submit(), "going")'],
])
  test(`an ability that ${navigationMethod} delivers its result, and the model continues with the new page’s abilities`, async ({
    page,
    site,
    chat,
    model,
  }) => {
    site.servePage({ script: ABILITIES_SCRIPT }, '/next');
    await page.goto(
      site.servePage({
        script: createReadAbilityScript('go', execute),
        body: '<form action="/next"></form>',
      }),
    );
    await chat.open();
    model.enqueueReplies(createToolCallReply('go'), createToolCallReply('count'), 'Arrived.');
    await chat.say('Go and count');
    await expect(chat.log).toContainText('Arrived.');
    expect(model.getToolNames(1).sort()).toEqual(['add_note', 'count']);
    expect(model.getToolResults()).toEqual([
      expect.stringMatching(/^"going"\n\n<page_state>\n.*\/next"/),
      '1',
    ]);
  });

test('the result arrives even when the next page has no widget', async ({
  page,
  site,
  chat,
  model,
  server,
}) => {
  site.serveHtml('/away', 'Elsewhere');
  await page.goto(
    site.servePage({ script: createReadAbilityScript('go', '() => void location.assign("/away")') }),
  );
  await chat.open();
  model.enqueueReplies(createToolCallReply('go'));
  await chat.say('Go');
  await expect.poll(() => getCallStates(server)).toEqual(['succeeded']);
});

for (const hasBeacons of [true, false])
  test(`a call that was running when the page unloaded is unknown and not rerun, ${hasBeacons ? 'with' : 'without'} beacons`, async ({
    page,
    site,
    chat,
    model,
    server,
  }) => {
    if (!hasBeacons) await page.addInitScript('navigator.sendBeacon = () => false');
    await page.goto(
      site.servePage({
        script:
          ABILITIES_SCRIPT + createReadAbilityScript('slow', '() => new Promise(() => ran.push("slow"))'),
      }),
    );
    await chat.open();
    model.enqueueReplies(createToolCallReply('slow'), 'I can’t tell.');
    await chat.say('Go');
    await expect.poll(() => getHandlerRuns(page)).toEqual(['slow']);
    await page.reload();
    await expect(chat.log).toContainText('I can’t tell.', { timeout: 9_000 });
    expect([await getCallStates(server), await getHandlerRuns(page)]).toEqual([['unknown'], []]);
  });

test('a confirmation is restored on a page that registers its ability late', async ({
  page,
  site,
  chat,
  model,
}) => {
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  model.enqueueReplies(ADD_NOTE_REPLY, 'Noted.');
  await chat.say('Note');
  await expect(chat.dialog).toBeVisible();
  await page.goto(site.servePage({ script: `window.mountRoute = () => { ${ABILITIES_SCRIPT} }` }, '/next'));
  await expect(chat.getCard('Add note')).toBeVisible();
  await page.evaluate('mountRoute()');
  await chat.confirm();
  await expect(chat.log).toContainText('Noted.');
  expect(await getHandlerRuns(page)).toEqual(['milk']);
});

test('a confirmation whose ability is not registered again is cancelled, with the reason', async ({
  page,
  site,
  chat,
  model,
  server,
}) => {
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  model.enqueueReplies(ADD_NOTE_REPLY, 'It is gone.');
  await chat.say('Note');
  await expect(chat.dialog).toBeVisible();
  await page.goto(site.servePage({}, '/next'));
  await expect(chat.getCard('Add note')).toContainText('no longer available here');
  expect(await getLedger(server)).toMatchObject([{ state: 'cancelled', reason: 'missing' }]);
});

test('a turn continues with the panel closed and across a reload, and a confirmation reopens it', async ({
  page,
  site,
  chat,
  model,
}) => {
  const replyLatch = createLatch();
  model.enqueueReplies(() => replyLatch.released.then(() => ADD_NOTE_REPLY), 'Noted.');
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  await chat.say('Note');
  await expect.poll(() => model.requests.length).toBe(1);
  await page.getByRole('button', { name: 'Close assistant' }).click();
  await page.reload();
  await expect(chat.launcher).toBeVisible();
  replyLatch.release();
  await chat.confirm();
  await expect(chat.log).toContainText('Noted.');
});

test('a duplicated tab has its own tab id, and can take over a confirmation', async ({
  page,
  site,
  chat,
  model,
}) => {
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  model.enqueueReplies(ADD_NOTE_REPLY, 'Noted.');
  await chat.say('Note');
  await expect(chat.dialog).toBeVisible();
  await page.reload();
  await expect(chat.dialog).toBeVisible();
  // A window that a page opens gets a copy of its sessionStorage.
  const [duplicateTab] = await Promise.all([
    page.waitForEvent('popup'),
    page.evaluate('void open(location)'),
  ]);
  await duplicateTab.getByRole('button', { name: 'Continue here' }).click();
  await createChatDriver(duplicateTab).confirm();
  await expect(chat.log).toContainText('Noted.');
  await expect(chat.dialog).toHaveCount(0);
  expect([await getHandlerRuns(page), await getHandlerRuns(duplicateTab)]).toEqual([[], ['milk']]);
});

test('a hidden or closed chat disconnects, but not while its turn is in progress', async ({
  page,
  site,
  chat,
  model,
  wire,
}) => {
  const replyLatch = createLatch();
  model.enqueueReplies(() => replyLatch.released.then(() => createToolCallReply('count')), 'Counted.');
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  await chat.say('Count');
  await setHidden(page, true);
  replyLatch.release();
  await expect(chat.log).toContainText('Counted.');
  await expect.poll(() => wire.streams.size).toBe(0);
  await setHidden(page, false);
  await expect.poll(() => wire.streams.size).toBe(1);
  await page.evaluate('syncanix.close()');
  await expect.poll(() => wire.streams.size).toBe(0);
});

for (const attributes of ['', 'data-worker="none"'])
  test(`unmount leaves no node, listener, timer, worker or connection ${attributes}`, async ({
    page,
    context,
    site,
    chat,
    model,
    wire,
  }) => {
    await page.addInitScript(`{
      const { setTimeout, clearTimeout } = window;
      window.timers = new Set();
      window.setTimeout = (run, ms) => {
        const id = setTimeout(() => (timers.delete(id), run()), ms);
        if (new Error().stack.includes('/assets/')) timers.add(id);
        return id;
      };
      window.clearTimeout = (id) => (timers.delete(id), clearTimeout(id));
    }`);
    const devtools = await context.newCDPSession(page);
    const getListenerTypes = async () => {
      const expression =
        '[window, document, visualViewport, navigation].flatMap((target) => Object.values(getEventListeners(target)).flat().map(({ type }) => type))';
      return (
        await devtools.send('Runtime.evaluate', {
          expression,
          includeCommandLineAPI: true,
          returnByValue: true,
        })
      ).result.value;
    };
    await page.goto(site.servePage({ script: ABILITIES_SCRIPT, attributes }));
    await page.getByRole('heading').click();
    const initialTypes = await getListenerTypes();

    await chat.open();
    model.enqueueReplies(ADD_NOTE_REPLY, ADD_NOTE_REPLY);
    await chat.say('Note');
    await chat.confirm();
    await expect(page.getByRole('button', { name: 'Undo' })).toBeVisible();
    await expect(chat.dialog).toBeVisible();
    expect(await getListenerTypes()).not.toEqual(initialTypes);
    await page.evaluate('syncanix.unmount()');

    await expect(page.locator('syncanix-widget')).toHaveCount(0);
    // The loader's own listener is removed too.
    expect(await getListenerTypes()).toEqual(initialTypes.filter((type: string) => type !== 'popstate'));
    await expect
      .poll(async () => [page.workers().length, wire.streams.size, await page.evaluate('timers.size')], {
        timeout: 1_500,
      })
      .toEqual([0, 0, 0]);

    await page.evaluate('syncanix.open()');
    await chat.confirm();
    await expect.poll(() => getHandlerRuns(page)).toEqual(['milk', 'milk']);
  });
