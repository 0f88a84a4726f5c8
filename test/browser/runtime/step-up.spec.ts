import type { Page } from '@playwright/test';
import { expect, test as base, type HostPage } from '../../support/browser.ts';
import { createToolCallReply } from '../../support/model.ts';
import { signToken } from '../../support/server.ts';
import { ABILITIES_SCRIPT, getCallStates, getHandlerRuns, getLedger } from './pages.ts';

/** Each `/sign-in?user=NAME` starts a new session, whose time is the `auth_time` of `/token`. */
const test = base.extend<{ openDialog(script: string, hostPage?: HostPage): Promise<void> }>({
  async openDialog({ page, site, server, chat, model }, use) {
    let session = { sub: 'ada', auth_time: Math.floor(Date.now() / 1000) - 3_600 };
    site.addRoute('/token', async (_, response) => response.end(await signToken(session)));
    site.addRoute('/sign-in', ({ url }, response) => {
      session = { sub: url.split('=')[1]!, auth_time: Math.floor(Date.now() / 1000) };
      response
        .writeHead(200, { 'content-type': 'text/html' })
        .end(`<script>if (opener) opener.postMessage('done'), close(); else location = '/';</script>`);
    });
    await server.admin.put('/tools/add_note', { kind: 'ability', mode: 'auto', maxAuthAgeSeconds: 300 });
    await use(async (script, hostPage) => {
      const tokenScript = `syncanix.setTokenProvider(async () => (await fetch('/token')).text());`;
      await page.goto(site.servePage({ ...hostPage, script: ABILITIES_SCRIPT + tokenScript + script }));
      await chat.open();
      model.enqueueReplies(createToolCallReply('add_note', { text: 'milk' }));
      await chat.say('Note milk');
      await expect(chat.dialog).toContainText('You may be asked to sign in again.');
    });
  },
});

const expectHandlerRuns = (page: Page, expected: string[]) =>
  expect.poll(() => getHandlerRuns(page)).toEqual(expected);

test('a double click opens one sign-in popup, and the next call needs none', async ({
  page,
  chat,
  model,
  server,
  openDialog,
}) => {
  await openDialog(`
    window.requests = [];
    syncanix.setStepUpProvider((request) => {
      requests.push({ ...request, isActive: navigator.userActivation.isActive });
      open('/sign-in?user=ada');
      return new Promise((resolve) => addEventListener('message', resolve));
    });`);
  await chat.dialog.getByRole('button', { name: 'Confirm' }).dblclick();
  await expect(chat.log).toContainText('Done.');

  model.enqueueReplies(createToolCallReply('add_note', { text: 'tea' }));
  await chat.say('Note tea');
  await chat.confirm();
  await expectHandlerRuns(page, ['milk', 'tea']);
  expect(await page.evaluate('requests')).toEqual([{ maxAuthAgeSeconds: 300, isActive: true }]);
  expect((await getLedger(server))[0].stepUp).toMatchObject({
    verifiedAt: expect.any(String),
    failureCount: 0,
  });
});

test('the call waits through each failure, and another user can’t confirm it', async ({
  page,
  chat,
  server,
  openDialog,
}) => {
  await openDialog('');
  await chat.confirm();
  await expect(chat.dialog.getByRole('alert')).toContainText('This needs a recent sign-in.');

  await page.evaluate(`syncanix.setStepUpProvider(() => Promise.reject(new Error('Cancelled')))`);
  await chat.confirm();
  await expect(chat.dialog.getByRole('alert')).toContainText('The sign-in was not completed');

  await page.evaluate(`syncanix.setStepUpProvider(() => fetch('/sign-in?user=bea'))`);
  await chat.confirm();
  await expect(chat.dialog).toHaveCount(0);
  await expect(chat.log).not.toContainText('Note milk');
  expect([await getHandlerRuns(page), await getCallStates(server)]).toEqual([[], ['awaiting_visitor']]);
});

test('after a sign-in by redirect, the dialog returns with its edit', async ({ page, chat, openDialog }) => {
  await openDialog(`
    syncanix.setStepUpProvider(() => {
      location = '/sign-in?user=ada';
      return new Promise(() => {});
    });`);
  await chat.dialog.getByRole('button', { name: 'Edit' }).click();
  await chat.dialog.getByRole('textbox').fill('tea');
  await page.evaluate('window.isFirstPage = true');
  await chat.confirm();
  await page.waitForFunction('window.ran && !window.isFirstPage');
  await expect(chat.dialog.getByRole('textbox')).toHaveValue('tea');
  expect(await getHandlerRuns(page)).toEqual([]);
  await chat.confirm();
  await expectHandlerRuns(page, ['tea']);
});

test('on a phone, the panel closes while the page shows its sign-in form', async ({
  page,
  chat,
  openDialog,
}) => {
  await page.setViewportSize({ width: 360, height: 640 });
  await openDialog(
    `syncanix.setStepUpProvider(async () => {
      await new Promise((resolve) => (document.querySelector('#verify').onclick = resolve));
      await fetch('/sign-in?user=ada');
    });`,
    { body: '<button id="verify">Verify</button>' },
  );
  await chat.confirm();
  await page.getByRole('button', { name: 'Verify' }).click();
  await expect(chat.log).toContainText('Done.');
  await expectHandlerRuns(page, ['milk']);
});
