import { setTimeout } from 'node:timers/promises';
import { expect } from '../../support/browser.ts';
import { createToolCallReply } from '../../support/model.ts';
import {
  ABILITIES_SCRIPT,
  collectWarnings,
  createLatch,
  getHandlerRuns,
  createReadAbilityScript,
  getCallStates,
} from './pages.ts';
import { sendResponse, test } from './proxy.ts';

const RECORD_ERRORS = 'window.errors = []; syncanix.on("error", ({ code }) => errors.push(code));';
const EXPOSE_WORKER =
  'window.Worker = class extends Worker { constructor(...args) { window.worker = super(...args); } }';

test('a message sent before the worker’s handshake is delivered after it', async ({
  page,
  site,
  chat,
  wire,
}) => {
  wire.intercept = ({ url }) => url.includes('/worker-') && setTimeout(500);
  await page.goto(site.servePage({ script: 'syncanix.send("Early")' }));
  await expect(chat.log).toContainText(/Early.*Done\./s);
  expect(page.workers()).toHaveLength(1);
});

test('a worker that is terminated during a command emits an error, keeps the text, and is replaced', async ({
  page,
  site,
  chat,
  wire,
}) => {
  await page.addInitScript(EXPOSE_WORKER);
  await page.goto(site.servePage({ script: RECORD_ERRORS }));
  await chat.open();
  wire.intercept = ({ url }) => url === '/v1/send';
  await chat.say('Hello');
  await expect.poll(() => wire.getCommandBodies('send').length).toBe(1);
  await page.evaluate('worker.terminate()');
  wire.intercept = undefined;
  await expect(chat.input).toHaveValue('Hello');
  expect(await page.evaluate('errors')).toContain('worker_failed');
  await chat.input.press('Enter');
  await expect(chat.log).toContainText('Done.');
});

test('a result whose worker died is delivered by the next, and the handler is not rerun', async ({
  page,
  site,
  chat,
  model,
  server,
}) => {
  await page.addInitScript(EXPOSE_WORKER);
  await page.goto(
    site.servePage({
      script:
        ABILITIES_SCRIPT +
        createReadAbilityScript('sabotage', '() => (worker.terminate(), ran.push("once"))'),
    }),
  );
  await chat.open();
  model.enqueueReplies(createToolCallReply('sabotage'), 'Survived.');
  await chat.say('Go');
  await expect(chat.log).toContainText('Survived.');
  expect(await getCallStates(server)).toEqual(['succeeded']);
  expect(await getHandlerRuns(page)).toEqual(['once']);
});

test('a worker that can’t be loaded emits an error, and Try again starts it', async ({
  page,
  site,
  chat,
  wire,
}) => {
  wire.intercept = ({ url }, response) => url.includes('/worker-') && sendResponse(response, 503);
  await page.goto(site.servePage({ script: RECORD_ERRORS }));
  await chat.launcher.click();
  await expect.poll(() => page.evaluate('errors')).toContain('worker_failed');
  wire.intercept = undefined;
  await page.getByRole('button', { name: 'Try again' }).click();
  await chat.say('Hello');
  await expect(chat.log).toContainText('Done.');
});

test('an item that violates the contract is an error, and never reaches the page', async ({
  page,
  site,
  chat,
  wire,
}) => {
  const sync = {
    type: 'sync',
    rev: 1,
    busy: false,
    items: [{ type: 'message', id: 'a', seq: 1, role: 'system', text: 'Forged' }],
  };
  wire.intercept = ({ url }, response) =>
    url === '/v1/events' &&
    sendResponse(response, 200, 'text/event-stream', `data: ${JSON.stringify(sync)}\n\n`);
  await page.goto(site.servePage({ script: RECORD_ERRORS }));
  await chat.launcher.click();
  await expect.poll(() => page.evaluate('errors')).toEqual(['internal']);
  await expect(page.getByText('Forged')).toHaveCount(0);
});

test('with no worker and no storage the chat works, and adds one global', async ({
  page,
  site,
  chat,
  model,
}) => {
  const warnings = collectWarnings(page);
  await page.addInitScript(`
    delete window.Worker;
    for (const name of ['localStorage', 'sessionStorage', 'indexedDB'])
      Object.defineProperty(window, name, { get() { throw new DOMException('Denied', 'SecurityError'); } });`);
  await page.goto(
    site.servePage({
      script: ABILITIES_SCRIPT,
      head: '<script>const before = Reflect.ownKeys(window);</script>',
    }),
  );
  await chat.open();
  model.enqueueReplies(createToolCallReply('add_note', { text: 'milk' }), 'Noted.');
  await chat.say('Note');
  await chat.confirm();
  await expect(chat.log).toContainText('Noted.');
  expect(warnings).toEqual([expect.stringContaining('worker-src blob:')]);
  const addedGlobals = await page.evaluate(
    'Reflect.ownKeys(window).filter((key) => !before.includes(key)).map(String).sort()',
  );
  expect(addedGlobals).toEqual(['ran', 'syncanix']);
  await page.evaluate('syncanix.reset()');
  await expect(chat.log).not.toContainText('Noted.');
});

test('the draft is restored in a new tab', async ({ page, context, site, chat }) => {
  await page.goto(site.servePage({ script: 'syncanix.open()' }));
  await chat.input.fill('Half a thought');
  const otherPage = await context.newPage();
  await expect(async () => {
    await otherPage.goto(page.url());
    await expect(otherPage.getByRole('textbox')).toHaveValue('Half a thought', { timeout: 3_000 });
  }).toPass();
});

test('a result that could not be delivered is stored, and a later tab delivers it', async ({
  page,
  context,
  site,
  chat,
  wire,
  model,
  server,
}) => {
  await page.goto(site.servePage({ script: `${ABILITIES_SCRIPT} syncanix.open()` }));
  wire.intercept = ({ url }, response) => url === '/v1/settle' && sendResponse(response, 503);
  model.enqueueReplies(createToolCallReply('count'));
  await chat.say('Count');
  await expect.poll(() => wire.getCommandBodies('settle').length).toBeGreaterThan(2);
  await page.goto('about:blank');
  await expect.poll(() => wire.getCommandBodies('settle').some(({ leaving }) => leaving)).toBe(true);
  wire.intercept = undefined;
  expect(await getCallStates(server)).toEqual(['running']);
  await (await context.newPage()).goto(site.url);
  await expect.poll(() => getCallStates(server)).toEqual(['succeeded']);
});

test('400 deltas reach the page complete, in fewer than 200 messages', async ({
  page,
  site,
  chat,
  model,
}) => {
  await page.addInitScript(EXPOSE_WORKER);
  await page.goto(site.servePage());
  await chat.open();
  await page.evaluate(
    'window.batches = []; worker.addEventListener("message", ({ data }) => { const reply = data.argumentList?.[0]?.value?.reply; if (reply) batches.push(reply.text); })',
  );
  const words = Array.from({ length: 400 }, (_, index) => `w${index} `);
  const replyEnd = createLatch();
  model.enqueueReplies({
    text: (async function* () {
      for (const word of words) yield await setTimeout(1, word);
      await replyEnd.released;
    })(),
  });
  await chat.say('Talk');
  await expect(chat.log).toContainText('w398');
  await expect.poll(() => page.evaluate('batches.join("")')).toBe(words.join(''));
  expect(await page.evaluate('batches.length')).toBeLessThan(200);
  replyEnd.release();
});
