import { createChatDriver, expect } from '../../support/browser.ts';
import { createToolCallReply } from '../../support/model.ts';
import { signToken } from '../../support/server.ts';
import { ABILITIES_SCRIPT, getLedger, getHandlerRuns, getCallStates } from './pages.ts';
import { test } from './proxy.ts';

const PROVIDER_SCRIPT = `${ABILITIES_SCRIPT} syncanix.setTokenProvider(async () => sessionStorage.jwt);`;
const ADD_NOTE_REPLY = createToolCallReply('add_note', { text: 'private' });
const createSignInScript = async (sub: string, options = {}) =>
  `sessionStorage.jwt = '${await signToken({ sub }, options)}'`;

test.describe('when B signs in while A has a confirmation open', () => {
  test.beforeEach(async ({ page, site, chat, model }) => {
    await page.goto(site.servePage({ script: PROVIDER_SCRIPT }));
    await page.evaluate(await createSignInScript('a'));
    await chat.open();
    model.enqueueReplies(ADD_NOTE_REPLY);
    await chat.say('I am A');
    await expect(chat.dialog).toBeVisible();
    await chat.input.fill('A’s draft');
    await page.evaluate(await createSignInScript('b'));
  });

  test.afterEach(async ({ page, chat, server, model }) => {
    await expect(chat.dialog).toHaveCount(0);
    await expect(chat.log).not.toContainText('I am A');
    await expect(chat.input).toHaveValue('');
    model.enqueueReplies('Hello, B.');
    await chat.say('I am B');
    await expect(chat.log).toContainText('Hello, B.');
    expect(JSON.stringify(model.requests.at(-1))).not.toContain('I am A');
    expect([await getHandlerRuns(page), await getCallStates(server)]).toEqual([[], ['awaiting_visitor']]);
    await page.reload();
    await expect(chat.log).toContainText('Hello, B.');
  });

  test('B can’t confirm it', ({ chat }) => chat.confirm());

  test('a new provider clears it at once', ({ page }) => page.evaluate(PROVIDER_SCRIPT));

  test('B’s message opens B’s own conversation', async ({ chat }) => {
    await chat.say('First from B');
    await expect(chat.log).toContainText(/First from B.*Done\./s);
  });
});

test('signing in keeps a guest’s conversation, and the token is requested at each turn and confirmation', async ({
  page,
  site,
  chat,
  model,
  wire,
}) => {
  await page.goto(site.servePage({ script: PROVIDER_SCRIPT }));
  await chat.open();
  await chat.say('As a guest');
  await expect(chat.log).toContainText('Done.');
  await page.evaluate(await createSignInScript('a'));
  model.enqueueReplies(ADD_NOTE_REPLY, 'Noted.');
  await chat.say('Signed in');
  await expect(chat.dialog).toBeVisible();
  await page.evaluate(await createSignInScript('a', { expires: '20m' }));
  await chat.confirm();
  await expect(chat.log).toContainText(/As a guest.*Noted\./s);
  const sentTokens = [...wire.getCommandBodies('send'), ...wire.getCommandBodies('decide')].map(
    ({ identity }) => identity,
  );
  expect([sentTokens[0], new Set(sentTokens).size]).toEqual([undefined, 3]);
});

test('an expired token is a visible error, and never a downgrade to guest', async ({
  page,
  site,
  chat,
  model,
}) => {
  await page.goto(site.servePage({ script: PROVIDER_SCRIPT }));
  await chat.open();
  await page.evaluate(await createSignInScript('a', { expires: '-1h' }));
  await chat.say('Hello');
  await expect(page.getByText('Your sign-in has expired')).toBeVisible();
  await expect(chat.input).toHaveValue('Hello');
  expect(model.requests).toEqual([]);
  await page.evaluate(`${await createSignInScript('a')}; ${PROVIDER_SCRIPT}`);
  await expect(page.getByText('Your sign-in has expired')).toHaveCount(0);
  await chat.input.press('Enter');
  await expect(chat.log).toContainText('Done.');
});

test('reset discards the visitor in every tab, and cancels their waiting calls', async ({
  page,
  context,
  site,
  chat,
  model,
  server,
}) => {
  const otherTab = await context.newPage();
  await otherTab.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await createChatDriver(otherTab).open();
  await page.goto(otherTab.url());
  await chat.open();
  model.enqueueReplies(ADD_NOTE_REPLY);
  await chat.say('Secret');
  await expect(createChatDriver(otherTab).log).toContainText('Secret');
  await expect(chat.dialog).toBeVisible();
  await page.evaluate('syncanix.reset(); syncanix.send("Afresh")');
  for (const tab of [page, otherTab]) {
    await expect(createChatDriver(tab).log).toContainText(/Afresh.*Done\./s);
    await expect(createChatDriver(tab).log).not.toContainText('Secret');
  }
  expect(await getLedger(server)).toMatchObject([{ state: 'cancelled', reason: 'signed_out' }]);
});

test('reset takes effect when the page navigates immediately, with the widget never loaded', async ({
  page,
  context,
  site,
  chat,
}) => {
  await page.goto(site.servePage());
  await chat.open();
  await chat.say('Secret');
  await expect(chat.log).toContainText('Done.');
  await page.close();
  const laterTab = await context.newPage();
  await laterTab.goto(site.url);
  await expect(createChatDriver(laterTab).launcher).toBeVisible();
  await Promise.all([
    laterTab.waitForURL('**/?out'),
    laterTab.evaluate('syncanix.reset(); location.assign("/?out")'),
  ]);
  await createChatDriver(laterTab).open();
  await createChatDriver(laterTab).say('Afresh');
  await expect(createChatDriver(laterTab).log).toContainText('Done.');
  await expect(createChatDriver(laterTab).log).not.toContainText('Secret');
});

test('any change of user key but guest to signed-in discards the conversation', async ({
  page,
  site,
  chat,
}) => {
  async function expectMessagesAfter(change: () => Promise<unknown>, word: string, retainedWords: string[]) {
    await change();
    await chat.say(word);
    await expect(chat.log).toContainText(new RegExp(`${word}.*Done`, 's'));
    await expect(chat.log.getByText(/^word\d$/)).toHaveText([...retainedWords, word]);
  }
  const createNavigation =
    (attributes: string, script = '') =>
    () =>
      page.goto(site.servePage({ attributes, script }));
  await expectMessagesAfter(createNavigation('', 'syncanix.open()'), 'word1', []);
  await expectMessagesAfter(createNavigation('data-user="a"'), 'word2', ['word1']);
  await expectMessagesAfter(createNavigation('', 'setTimeout(() => syncanix.setUser("a"), 500)'), 'word3', [
    'word1',
    'word2',
  ]);
  await expectMessagesAfter(createNavigation('data-user="b"'), 'word4', []);
  await expectMessagesAfter(() => page.evaluate('syncanix.setUser("c")'), 'word5', []);
  await expectMessagesAfter(createNavigation(''), 'word6', []);
});
