import { expect } from '../../support/browser.ts';
import { getLaunchOptions } from '../../support/chromium.ts';
import { createToolCallReply } from '../../support/model.ts';
import { ABILITIES_SCRIPT, getHandlerRuns } from './pages.ts';
import { launchPuppeteer } from './puppeteer.ts';
import { test } from './proxy.ts';

// Loopback addresses count as secure, so the test's site is mapped to a host name that does not.
test.use({
  launchOptions: getLaunchOptions('--host-resolver-rules=MAP shop.test 127.0.0.1', '--no-proxy-server'),
});

test('in an insecure context the chat runs abilities, and survives a reload', async ({
  page,
  site,
  chat,
  model,
  server,
}) => {
  const url = site.servePage({ script: ABILITIES_SCRIPT }).replace('127.0.0.1', 'shop.test');
  await server.admin.patch('/settings', { allowedOrigins: [url] });
  await page.goto(url);
  expect(await page.evaluate('isSecureContext')).toBe(false);
  await chat.open();
  model.enqueueReplies(createToolCallReply('add_note', { text: 'milk' }), 'Noted.');
  await chat.say('Note');
  await expect(chat.dialog).toBeVisible();
  await page.reload();
  await chat.confirm();
  await expect(chat.log).toContainText('Noted.');
  expect(await getHandlerRuns(page)).toEqual(['milk']);
});

test('an open chat enters the back/forward cache, and catches up on return', async ({
  site,
  model,
  wire,
}) => {
  const browser = await launchPuppeteer();
  try {
    const page = await browser.newPage();
    const getWidgetText = async () =>
      `${await page.evaluate('document.querySelector("syncanix-widget")?.shadowRoot.textContent')}`;
    model.enqueueReplies('First reply.', 'Second reply.', createToolCallReply('count'), 'Third reply.');
    await page.goto(
      site.servePage({ script: `${ABILITIES_SCRIPT} ran.push('loaded'); syncanix.send('One')` }),
    );
    await expect.poll(getWidgetText).toContain('First reply.');
    await page.evaluate('ran.push("kept")');
    await page.goto(site.servePage({ script: 'syncanix.send("Two")' }, '/next'));
    await expect.poll(getWidgetText).toContain('Second reply.');

    await page.goBack();
    await expect.poll(getWidgetText).toContain('Second reply.');
    await page.evaluate('syncanix.send("Three")');
    await expect.poll(getWidgetText).toContain('Third reply.');
    expect(await page.evaluate('ran')).toEqual(['loaded', 'kept', 'count']);
    expect(new Set(wire.getCommandBodies('send').map(({ tab }) => tab)).size).toBe(1);
    await expect.poll(() => wire.streams.size).toBe(1);
  } finally {
    await browser.close();
  }
});
