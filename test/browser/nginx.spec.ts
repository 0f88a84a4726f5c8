import { expect, startSite, test } from '../support/browser.ts';
import { createToolCallReply } from '../support/model.ts';
import { readDocumentedLocation, startNginx } from '../support/nginx.ts';
import { shouldSkipWithout } from '../support/programs.ts';

test.skip(shouldSkipWithout('nginx'), 'nginx is not installed');

test('behind nginx with the documented configuration, a reply streams and an ability runs', async ({
  page,
  chat,
  model,
  server,
}) => {
  const nginx = await startNginx(readDocumentedLocation(server.url));
  const site = await startSite(nginx.url);
  try {
    const pollUrls: string[] = [];
    page
      .context()
      .on(
        'request',
        (request) => request.postData()?.includes('"poll":true') && pollUrls.push(request.url()),
      );
    async function* streamAfterRender() {
      yield 'The first words ';
      await expect(chat.log).toContainText('The first words');
      yield 'and the rest.';
    }
    model.enqueueReplies(createToolCallReply('ring'), { text: streamAfterRender() });
    await page.goto(
      site.servePage({
        script: `window.rings = 0; syncanix.registerAction({ name: 'ring', description: 'Rings.', execute: () => ++rings });`,
      }),
    );
    await chat.open();
    await chat.say('Ring');
    await chat.confirm();
    await expect(chat.log).toContainText('and the rest.');
    expect(await page.evaluate('rings')).toBe(1);
    expect(pollUrls).toEqual([]);
  } finally {
    await nginx.close();
    await site.close();
  }
});
