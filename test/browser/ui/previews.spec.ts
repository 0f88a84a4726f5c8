import { expect, test } from '../../support/browser.ts';
import { sendJson } from '../../support/http.ts';
import { createToolCallReply } from '../../support/model.ts';

const CHECKOUT_SCRIPT = `
  window.previewCount = 0;
  const { promise, resolve } = Promise.withResolvers();
  window.releasePreview = resolve;
  syncanix.registerAction({
    name: 'checkout',
    description: 'Orders mugs.',
    inputSchema: { type: 'object', properties: { count: { type: 'integer' } }, required: ['count'] },
    confirm: async ({ count }) => 'Order ' + count + ' mugs?',
    async preview({ count }) {
      window.previewCount++;
      await promise;
      return { Total: '€' + count * 12 };
    },
    execute: (args) => (window.ordered = args),
  });`;

test('a page’s preview moves no button, is frozen over a reload, and is made again after an edit', async ({
  page,
  site,
  chat,
  model,
  server,
}) => {
  const confirmButton = chat.dialog.getByRole('button', { name: 'Confirm' });
  model.enqueueReplies(createToolCallReply('checkout', { count: 2 }), 'Ordered.');
  await page.goto(site.servePage({ script: CHECKOUT_SCRIPT }));
  await chat.open();
  await chat.say('Check out');
  await expect(chat.dialog).toContainText(/Order 2 mugs\?From the site.*Count2/);
  const pendingBox = await confirmButton.boundingBox();
  await page.evaluate('releasePreview()');
  await expect(chat.dialog).toContainText('Total€24');
  expect(await confirmButton.boundingBox()).toEqual(pendingBox);

  await page.reload();
  await expect(chat.dialog).toContainText('Total€24');
  await page.evaluate('releasePreview()');
  await chat.dialog.getByRole('button', { name: 'Edit' }).click();
  await chat.dialog.getByLabel('Count').fill('3');
  await confirmButton.click();
  await expect(chat.dialog).toContainText(/Order 3 mugs\?.*Total€36.*Check them, then confirm/);
  expect(await page.evaluate('[previewCount, window.ordered]')).toEqual([1, undefined]);

  await confirmButton.click();
  await expect(chat.log).toContainText('Ordered.');
  expect(await page.evaluate('window.ordered')).toEqual({ count: 3 });
  expect((await server.admin.get('/calls')).items).toMatchObject([
    { question: 'Order 3 mugs?', preview: { source: 'page', fields: [{ label: 'Total', value: '€36' }] } },
  ]);
});

test('the browser makes a preview’s read, which has no card and no event', async ({
  page,
  site,
  chat,
  model,
  server,
}) => {
  const parameters = [{ name: 'id', required: true }];
  const url = '/api/issues/{id}';
  await server.admin.put('/tools/get_issue', {
    kind: 'http',
    description: 'Reads an issue.',
    permission: 'read',
    parameters,
    request: { method: 'GET', url },
  });
  await server.admin.put('/tools/rename_issue', {
    kind: 'http',
    description: 'Renames an issue.',
    parameters: [...parameters, { name: 'title' }],
    request: { method: 'PATCH', url },
    preview: { tool: 'get_issue', args: { id: '{{id}}' }, fields: ['title', 'user.login'] },
  });
  site.addRoute('/api/issues/7', (_request, response) =>
    sendJson(response, { title: 'Crash', user: { login: 'ada' } }),
  );
  model.enqueueReplies(createToolCallReply('rename_issue', { id: '7', title: 'Crash on save' }), 'Renamed.');
  await page.goto(
    site.servePage({
      script: `window.tools = new Set(); syncanix.on('call', ({ tool }) => tools.add(tool));`,
    }),
  );
  await chat.open();
  await chat.say('Rename it');
  await expect(chat.dialog).toContainText(/User loginada.*Before Crash After Crash on save/);
  await chat.confirm();
  await expect(chat.log).toContainText('Renamed.');
  await expect(chat.log.locator('[part=call]')).toHaveCount(1);
  expect(await page.evaluate('[...tools]')).toEqual(['rename_issue']);
});
