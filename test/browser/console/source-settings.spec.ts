import { createToolCallReply } from '../../support/model.ts';
import { createOpenApiDocument, createParameter } from '../../support/openapi-documents.ts';
import { expect, test } from './fixture.ts';

const document = JSON.stringify(
  createOpenApiDocument(
    {
      '/{org}/notes/{id}': {
        parameters: [createParameter('path', 'org'), createParameter('path', 'id')],
        post: { operationId: 'archiveNote', summary: 'Archive a note' },
      },
    },
    { servers: [{ url: 'https://api.example.com' }] },
  ),
);

test('an import’s settings are changed without its document, and its tools show them', async ({
  ui,
  server,
  page,
}) => {
  await server.admin.post('/openapi', { name: 'notes', document });
  await ui.goto('/openapi');
  await ui.getButton('Settings: notes').click();
  await ui.getField('Signed-in users only').check();
  await page.getByText('Bound arguments, headers and rule').click();
  await ui.getButton('Add bound argument').click();
  await ui.getField('Name of bound argument 1').fill('ogr');
  await ui.getField('Value of bound argument 1').fill('{{user.claims.org}}');
  await ui.getButton('Save').click();
  await expect(ui.dialog.getByRole('alert')).toContainText('No tool of the import "notes" has this argument');
  await ui.getField('Name of bound argument 1').fill('org');
  await ui.getButton('Save').click();
  await expect(ui.getRow('1 tool')).toContainText('Signed in');

  await ui.getLink('1 tool').click();
  await expect(ui.getRow('notes_archive_note')).toContainText('Inherits a rule and 1 argument');
  await ui.getLink('Archive a note').click();
  await expect(ui.getRegion('Inherited from notes')).toContainText('org: {{user.claims.org}}');
  const testCard = ui.getRegion('Test');
  await expect(
    testCard.getByRole('group', { name: 'Claims of the visitor’s token' }).getByLabel('org'),
  ).toBeVisible();
  await expect(testCard.getByLabel(/^org/)).toHaveCount(1);

  await ui.getLink('Change them for all of its tools').click();
  await ui.getButton('Settings: notes').click();
  await ui.getButton('Add header').click();
  await ui.getField('Name of header 1').fill('X-Api-Key');
  await ui.getField('Value of header 1').fill('server-key-12345');
  await ui.getButton('Save').click();
  await expect(ui.alertDialog).toContainText('This change switches 1 tool off');
});

test('the import form binds an argument, marks a header as public, and shows what stays unbound', async ({
  ui,
  server,
  page,
}) => {
  const createRead = (operationId: string, name: string) => ({
    get: { operationId, parameters: [createParameter('query', name)] },
  });
  const paths = { '/orders': createRead('orders', 'customerId'), '/carts': createRead('carts', 'customer') };
  await ui.goto('/openapi/new');
  await ui.getField('Name').fill('shop');
  await ui.getField('Read from').selectOption('text');
  await ui.getField('Document').fill(JSON.stringify(createOpenApiDocument(paths)));
  await ui.getField('Base URL').fill('/api');
  await ui.getField('Signed-in users only').check();
  await page.getByText('Bound arguments, headers and rule').click();
  await ui.getButton('Add bound argument').click();
  await ui.getField('Name of bound argument 1').fill('customer_id');
  await ui.getField('Value of bound argument 1').fill('{{user.id}}');
  await ui.getButton('Add header').click();
  await ui.getField('Name of header 1').fill('X-Api-Key');
  await ui.getField('Value of header 1').fill('storefront-12345');
  await expect(page.getByText('This can’t run in the browser')).toBeVisible();
  await ui.getButton('It isn’t secret').click();
  await ui.getButton('Mark as public').click();
  await ui.getButton('Preview').click();
  await ui.getButton('Import 2 operations').click();

  await ui.getButton('Show tools').click();
  await page.getByRole('checkbox', { name: /shop_carts.*Not bound: customer/ }).check();
  await ui.getButton('Switch 1 off').click();
  await expect(ui.getButton('Show tools')).toHaveCount(0);
  expect((await server.admin.get('/tools?enabled=true&kind=http')).items).toMatchObject([
    {
      name: 'shop_orders',
      inherited: {
        rule: { signedIn: true },
        headers: { 'X-Api-Key': 'storefront-12345' },
        boundArguments: { customerId: '{{user.id}}' },
      },
    },
  ]);

  await ui.goto('/openapi/again/shop');
  await expect(page.getByText('Marked as public: the X-Api-Key header.')).toBeVisible();
  await server.admin.request('DELETE', '/openapi/shop');
  await expect(page.getByRole('alert')).toContainText('No import is named shop');
});

test('a confirmation shows a bound value, and its form can’t edit it', async ({
  server,
  site,
  chat,
  page,
  model,
}) => {
  await server.admin.post('/openapi', { name: 'notes', document, boundArguments: { org: 'acme' } });
  model.enqueueReplies(createToolCallReply('notes_archive_note', { id: '12' }));
  await page.goto(site.servePage());
  await chat.open();
  await chat.say('Archive note 12');
  await expect(chat.dialog).toContainText('Orgacme');
  await chat.dialog.getByRole('button', { name: 'Edit' }).click();
  await expect(chat.dialog.getByRole('textbox')).toHaveValue('12');
  await expect(chat.dialog).toContainText('Orgacme');
});
