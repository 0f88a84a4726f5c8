import { createChatDriver, expect } from '../../support/browser.ts';
import { createToolCallReply } from '../../support/model.ts';
import { signToken } from '../../support/server.ts';
import { queryVisitorStore, readBrowserStorage, readWidgetText } from './account-site.ts';
import { ABILITIES_SCRIPT, getLedger, createReadAbilityScript } from './pages.ts';
import { sendResponse, test } from './proxy.ts';

const OPEN_SCRIPT = 'syncanix.open();';

for (const changeLocation of ['this tab', 'another tab'])
  for (const change of ['setUser', 'reset', 'setTokenProvider'])
    test(`after ${change} in ${changeLocation}, no data of the previous user remains in the widget or in storage`, async ({
      page,
      context,
      site,
      chat,
      model,
    }) => {
      const createSignInScript = async (user: string) =>
        ({
          setUser: `syncanix.setUser('${user}');`,
          reset: user === 'a' ? '' : 'syncanix.reset();',
          setTokenProvider: `localStorage.jwt = '${await signToken({ sub: user })}';
            syncanix.setTokenProvider(() => localStorage.jwt);`,
        })[change]!;
      const script = `${ABILITIES_SCRIPT} ${await createSignInScript('a')} ${OPEN_SCRIPT}
        window.resetCount = 0; syncanix.on('reset', () => resetCount++);`;
      const url = site.servePage({ script, attributes: 'data-debug' });
      const changingTab = changeLocation === 'this tab' ? page : await context.newPage();
      if (changingTab !== page) await changingTab.goto(url);
      await page.goto(url);

      model.enqueueReplies(
        createToolCallReply('add_note', { text: 'secret undo' }),
        'Noted.',
        createToolCallReply('add_note', { text: 'secret dialog' }),
      );
      await chat.say('secret title');
      await chat.confirm();
      await expect(chat.log).toContainText('Noted.');
      await expect(page.getByRole('button', { name: /Undo/ })).toBeVisible();
      await chat.say('secret message');
      await expect(chat.dialog).toBeVisible();
      await chat.input.fill('secret draft');
      const debugInput = page.getByRole('form', { name: 'add_note' }).getByRole('textbox');
      await debugInput.fill('{"text":"secret debug"}');
      await page.getByRole('button', { name: 'Earlier conversations' }).click();
      await expect(page.getByRole('button', { name: /secret title/ })).toBeVisible();

      await changingTab.evaluate(await createSignInScript('b'));
      await expect(chat.log).toContainText('How can I help?');
      expect(await readWidgetText(page)).not.toMatch(/secret|Undo/);
      await expect(debugInput).toHaveValue('');
      expect(await readBrowserStorage(page)).not.toContain('secret');
      expect(await page.evaluate('resetCount')).toBe(1);
      await chat.say('I am B');
      await expect(chat.log).toContainText(/I am B.*Done\./s);
      await expect.poll(() => page.workers().length).toBe(1);
    });

test('a sign-out aborts a running handler', async ({ page, site, chat, model }) => {
  const script = createReadAbilityScript(
    'wait',
    '(_, { signal }) => new Promise(() => (window.handlerSignal = signal))',
  );
  await page.goto(site.servePage({ script: script + OPEN_SCRIPT }));
  model.enqueueReplies(createToolCallReply('wait'));
  await chat.say('Wait');
  await page.waitForFunction('window.handlerSignal');
  await page.evaluate('syncanix.reset()');
  await expect.poll(() => page.evaluate('handlerSignal.aborted')).toBe(true);
});

test('a message that waits for the network is not sent as the next user', async ({
  page,
  site,
  chat,
  wire,
  model,
}) => {
  await page.goto(site.servePage({ script: `syncanix.setTokenProvider(() => window.jwt); ${OPEN_SCRIPT}` }));
  await page.evaluate(`window.jwt = '${await signToken({ sub: 'a' })}'`);
  wire.intercept = ({ url }, response) => url === '/v1/send' && sendResponse(response, 503);
  await chat.say('secret one');
  await chat.say('secret two');
  await expect(page.getByRole('alert')).toContainText('No connection');
  await page.evaluate(`window.jwt = '${await signToken({ sub: 'b' })}'`);
  await expect(chat.log).not.toContainText('secret');
  wire.intercept = undefined;
  await chat.say('I am B');
  await expect(chat.log).toContainText(/I am B.*Done\./s);
  expect(JSON.stringify(model.requests)).not.toContain('secret');
});

test('a sign-out during an outage reaches the server from a later page', async ({
  page,
  site,
  chat,
  wire,
  model,
  server,
}) => {
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  model.enqueueReplies(createToolCallReply('add_note', { text: 'milk' }));
  await chat.say('Note');
  await expect(chat.dialog).toBeVisible();
  wire.intercept = ({ url }, response) => url === '/v1/reset' && sendResponse(response, 503);
  await page.evaluate('syncanix.reset(); syncanix.close()');
  await expect.poll(() => wire.getCommandBodies('reset').length).toBeGreaterThan(0);
  await page.goto('about:blank');
  wire.intercept = undefined;
  await page.goto(site.url);
  await expect.poll(() => getLedger(server)).toMatchObject([{ state: 'cancelled', reason: 'signed_out' }]);
  await expect.poll(() => page.evaluate('localStorage.syncanix')).toBe('known');
});

test('a sign-out takes effect when the site also clears localStorage', async ({
  page,
  context,
  site,
  chat,
}) => {
  await page.goto(site.servePage());
  await chat.open();
  await chat.say('secret');
  await expect(chat.log).toContainText('Done.');
  await page.close();
  const laterTab = await context.newPage();
  await laterTab.goto(site.url);
  await laterTab.evaluate(`localStorage.clear(); syncanix.reset(); ${OPEN_SCRIPT}`);
  await expect(createChatDriver(laterTab).log).toContainText('How can I help?');
});

test('each tab keeps its draft when another tab sends', async ({ page, context, site, chat }) => {
  const url = site.servePage({ script: OPEN_SCRIPT });
  const otherTab = await context.newPage();
  for (const tab of [page, otherTab]) {
    await tab.goto(url);
    await expect(createChatDriver(tab).log).toContainText('How can I help?');
  }
  await chat.input.fill('Half a thought');
  await createChatDriver(otherTab).say('From the other tab');
  await expect(chat.log).toContainText('Done.');
  await page.reload();
  await expect(chat.input).toHaveValue('Half a thought');
  await otherTab.reload();
  await expect(createChatDriver(otherTab).log).toContainText('Done.');
  await expect(createChatDriver(otherTab).input).toHaveValue('');

  await page.close();
  await test.step('a new tab takes over the closed tab’s draft, once', async () => {
    const [first, second] = [await context.newPage(), await context.newPage()];
    await first.goto(url);
    await expect(createChatDriver(first).input).toHaveValue('Half a thought');
    await createChatDriver(first).input.press('Enter');
    await expect(createChatDriver(first).log).toContainText(/Half a thought.*Done\./s);
    await second.goto(url);
    await expect(createChatDriver(second).log).toContainText('Half a thought');
    await expect(createChatDriver(second).input).toHaveValue('');
  });
});

test.describe('browser storage in the format of 0.1.0', () => {
  test.beforeEach(async ({ page, site, chat, wire }) => {
    const script = `syncanix.setTokenProvider(() => localStorage.jwt); ${OPEN_SCRIPT}`;
    await page.addInitScript(`localStorage.jwt ??= '${await signToken({ sub: 'a' })}'`);
    await page.goto(site.servePage({ script, attributes: 'data-user="a"' }));
    await chat.say('secret message');
    await expect(chat.log).toContainText('Done.');
    const [{ token, conversation, tab }] = wire.getCommandBodies('send');
    const visitor = JSON.stringify({ token, conversation, user: 'a', draft: 'secret draft' });
    await page.goto(site.servePage({ attributes: null }, '/no-widget'));
    await queryVisitorStore(page, `store.put(${visitor}, '${wire.url}/')`);
    await page.evaluate(`localStorage.clear(); localStorage.syncanix = 'known';
      sessionStorage.syncanix = JSON.stringify({ tab: '${tab}', visitor: ${visitor}, claimed: {}, identified: true })`);
  });

  test('opens with its conversation and draft', async ({ page, site, chat }) => {
    await page.goto(site.url);
    await expect(chat.log).toContainText('secret message');
    await expect(chat.input).toHaveValue('secret draft');
  });

  for (const [cause, script] of [
    ['a sign-out that 0.1.0 marked', async () => 'localStorage.syncanix = "forget"'],
    ['another user’s token', async () => `localStorage.jwt = '${await signToken({ sub: 'b' })}'`],
  ] as const)
    test(`is dropped after ${cause}`, async ({ page, site, chat }) => {
      await page.evaluate(await script());
      await page.goto(site.url);
      await expect(chat.log).toContainText('How can I help?');
      expect((await readWidgetText(page)) + (await readBrowserStorage(page))).not.toContain('secret');
    });
});

for (const attributes of ['', 'data-worker="none"'])
  test(`unmount with messages queued leaves no worker or stream, and keeps their text ${attributes}`, async ({
    page,
    site,
    chat,
    wire,
  }) => {
    await page.goto(site.servePage({ attributes }));
    await chat.open();
    wire.intercept = ({ url }) => url === '/v1/send';
    await chat.say('First');
    await chat.say('Second');
    await expect.poll(() => wire.getCommandBodies('send').length).toBe(1);
    await expect.poll(() => readBrowserStorage(page)).toContain('Second');
    await page.evaluate('syncanix.unmount()');
    await expect.poll(() => [page.workers().length, wire.streams.size]).toEqual([0, 0]);

    await page.evaluate(OPEN_SCRIPT);
    await expect(chat.input).toHaveValue('First\nSecond');
    expect([page.workers().length, wire.getCommandBodies('send').length]).toEqual([attributes ? 0 : 1, 1]);
  });
