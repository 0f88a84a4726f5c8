import { getDefaultErrorOutput } from '../../../tool-runtime/replies/error-output.ts';
import { createToolCallReply } from '../../support/model.ts';
import { createShopDriver } from '../../support/shop-driver.ts';
import { expect, createHttpTool, test } from './fixture.ts';

test('a tool is built from cURL, tested, mapped, and used in the shop', async ({
  shopUi: ui,
  demo,
  page,
  context,
  model,
}) => {
  const secret = demo.shop.secrets.apiKey;
  await ui.goto('/tools');
  await ui.getLink('New tool').click();
  await ui.getField('Title').fill('Price check');
  await ui.getField('Description').fill('What one product costs.');
  await ui.getButton('Paste cURL').click();
  await ui
    .getField('Command')
    .fill(
      `curl '${demo.shop.url}/api/products/:product' \\\n  -H 'Authorization: Bearer ${secret}' -H 'X-Client: assistant'`,
    );
  await ui.getField('Connection name').fill('catalogue');
  await ui.getButton('Fill in the tool').click();
  await expect(ui.getField('URL')).toHaveValue(`${demo.shop.url}/api/products/{product}`);
  await expect(ui.getField('Connection')).toHaveValue('catalogue');
  await expect(ui.getField('Name of parameter 1')).toHaveValue('product');

  await ui.getField('product').fill('Blue mug');
  await ui.getButton('Run test').click();
  await expect(ui.getRegion('Request sent')).toContainText(
    /GET \S+\/api\/products\/Blue%20mug.*x-client: assistant/is,
  );
  await expect(ui.getRegion('What the model sees')).toContainText('description');
  await ui.getRegion('Response').getByLabel('name').check();
  await ui.getRegion('Response').getByLabel('price').check();
  await expect(ui.getField('Output mapping')).toHaveValue('name\nprice');
  await expect(ui.getRegion('What the model sees')).not.toContainText('description');
  const previewedResult = JSON.parse(await ui.getRegion('What the model sees').locator('pre').innerText());
  expect(await page.evaluate(() => document.body.innerHTML + JSON.stringify(sessionStorage))).not.toContain(
    secret,
  );

  await ui.getButton('Create tool').click();
  await expect(page).toHaveURL(/\/tools\/edit\/price_check$/);
  const tool = await demo.admin.get('/tools/price_check');
  expect(tool).toMatchObject({ permission: 'read', connection: 'catalogue' });
  expect(tool.request.headers).toEqual({ 'X-Client': 'assistant' });

  const tab = await context.newPage();
  const shop = createShopDriver(tab, demo.shop.url);
  model.enqueueReplies(createToolCallReply('price_check', { product: 'Blue mug' }), 'That is the price.');
  await tab.goto(demo.shop.url);
  await shop.open();
  await shop.say('How much is the blue mug?');
  await expect(shop.log).toContainText('That is the price.');
  expect(JSON.parse(model.getToolResults()[0])).toEqual(previewedResult);

  await ui.getLink('Tools').first().click();
  await ui.getLink('New tool').click();
  await expect(ui.getField('Title')).toHaveValue('');
});

test('the cURL dialog names differences, and takes the secrets that the owner chooses', async ({
  ui,
  page,
  server,
}) => {
  await ui.goto('/tools/new');
  await ui.getButton('Paste cURL').click();
  await ui.getField('Command').fill(`curl -X GET https://api.example.com/orders --json '{"a": 1}'`);
  await expect(ui.dialog).toContainText('can’t send a body with GET');

  await ui.getField('Command').fill(`curl -k 'https://api.example.com/orders?key=PROJ-1&lat={lat}' \\
  -u api:YOUR_API_KEY -H "X-Store: $STORE_ID" -H 'X-Tenant: north-shop' \\
  -d client_secret=q7Zt4Xw9Lm2Rb8Vc`);
  await expect(ui.dialog.getByRole('status')).toContainText('no equivalent of -k');
  await ui.getButton('Fill in the tool').click();
  await expect(ui.getField('Value of YOUR_API_KEY')).toBeFocused();
  await ui.getField('Value of YOUR_API_KEY').fill('k3Jd8Hs5Pq1Wn6Yx');
  await ui.dialog.getByText('Other headers and query values').click();
  await ui.getField('Treat the X-Tenant header as').selectOption('Secret');
  await ui.getButton('Fill in the tool').click();
  await expect(ui.dialog).toBeHidden();
  expect(await page.evaluate(() => location.href + JSON.stringify(sessionStorage))).not.toMatch(
    /q7Zt4Xw9|k3Jd8Hs5|north-shop/,
  );

  await ui.getField('Description').fill('Creates an order.');
  await ui.getButton('Create tool').click();
  await expect(page).toHaveURL(/\/tools\/edit\/post_orders$/);
  expect(await server.admin.get('/tools/post_orders')).toMatchObject({
    connection: 'example-com',
    parameters: [{ name: 'STORE_ID' }, { name: 'lat' }],
    request: { query: { key: 'PROJ-1', lat: '{{lat}}' }, body: 'client_secret=••••••••', verbatim: true },
  });
  expect((await server.admin.get('/connections')).items).toMatchObject([
    { type: 'headers', field: 'Authorization, X-Tenant' },
  ]);
});

test('a browser-run tool that writes is tested on the site, after a warning', async ({
  shopUi: ui,
  demo,
  page,
  context,
}) => {
  const tab = await context.newPage();
  const shop = createShopDriver(tab, demo.shop.url);
  await tab.goto(demo.shop.url);
  await ui.goto('/tools/new');
  await ui.getField('Method').selectOption('POST');
  await ui.getField('URL').fill('/api/cart/items');
  await ui.getField('Body').fill('{ "product": "{{product}}", "quantity": 2 }');
  await ui.getButton('Declare it').click();
  await ui.getField('product').fill('Blue mug');
  await ui.getField('Page to run it on').fill(demo.shop.url);

  await ui.getButton('Run test').click();
  await expect(ui.alertDialog).toContainText('It really sends POST /api/cart/items');
  await ui.getButton('Cancel').click();
  await expect(ui.getLink('Run it on the site')).toBeHidden();

  await ui.getButton('Run test').click();
  await ui.getButton('Send the request').click();
  await ui.getLink('Run it on the site').click();
  await expect(ui.getRegion('What the model sees')).toContainText('Blue mug');
  await expect(page.getByText('Succeeded')).toBeVisible();
  await tab.reload();
  await expect(shop.cartCount).toHaveText('2');
});

test('an MCP tool can be tested and its output mapped', async ({ shopUi: ui, demo }) => {
  await demo.admin.put('/mcp-servers/warehouse', { url: `${demo.shop.url}/mcp` });
  await ui.goto('/tools/edit/warehouse_check_stock');
  await ui.getField('product').selectOption('Blue mug');
  await ui.getButton('Run test').click();
  await expect(ui.getRegion('What the model sees')).toContainText('"in_stock": true');
  await ui.getRegion('Response').getByLabel('available', { exact: true }).check();
  await expect(ui.getRegion('What the model sees').locator('pre')).toHaveText('{ "available": 24 }');
  await ui.getButton('Run test').click();
  await expect(ui.getRegion('What the model sees').locator('pre')).toHaveText('{ "available": 24 }');
});

test('every field is saved, and a validation issue is shown at its field', async ({ ui, server, page }) => {
  await server.admin.put('/tools/taken', createHttpTool());
  await ui.goto('/tools/new');
  const textByLabel = {
    'Function name': 'taken',
    Title: 'Leave a note',
    Description: 'Leaves a note.',
    URL: 'ftp://example.com/notes',
    'Timeout (seconds)': '2.5',
    'Output mapping': 'id\nitems[].name',
  };
  for (const [label, text] of Object.entries(textByLabel)) await ui.getField(label).fill(text);
  for (const [label, value] of Object.entries({
    Method: 'PUT',
    Permission: 'sensitive',
    'When it runs': 'staff',
    Retries: '2',
    'Sent by': 'server',
  }))
    await ui.getField(label).selectOption(value);
  for (const label of ['Signed-in visitors only', 'Safe to send twice', 'Send the visitor’s own token'])
    await ui.getField(label).check();
  for (const [noun, name] of [
    ['header', 'X-Kind'],
    ['query pair', 'kind'],
  ]) {
    await ui.getButton(`Add ${noun}`).click();
    await ui.getField(`Name of ${noun} 1`).fill(name);
    await ui.getField(`Value of ${noun} 1`).fill('{{kind}}');
  }
  await ui.getButton('Declare it').click();
  await ui.getField('Choices of parameter 1').fill('gift, plain');
  await ui.getField('Body').fill('{ "by": "{{user.id}}" }');

  await ui.getButton('Create tool').click();
  await expect(page.getByRole('alert')).toContainText('"taken" exists already');
  await ui.getField('Function name').fill('note');
  await ui.getButton('Create tool').click();
  await expect(ui.getField('URL')).toBeFocused();
  await expect(ui.getField('URL')).toHaveAttribute('aria-invalid', 'true');
  await ui.getField('URL').fill('https://example.com/notes');
  await ui.getButton('Create tool').click();
  await expect(page).toHaveURL(/\/edit\/note$/);
  expect(await server.admin.get('/tools/note')).toMatchObject({
    title: 'Leave a note',
    description: 'Leaves a note.',
    parameters: [{ name: 'kind', required: true, enum: ['gift', 'plain'] }],
    request: {
      method: 'PUT',
      url: 'https://example.com/notes',
      headers: { 'X-Kind': '{{kind}}' },
      query: { kind: '{{kind}}' },
      body: '{ "by": "{{user.id}}" }',
    },
    permission: 'sensitive',
    mode: 'staff',
    rule: { signedIn: true },
    runsOn: 'server',
    forwardToken: true,
    output: ['id', 'items[].name'],
    timeoutMs: 2500,
    errorOutput: getDefaultErrorOutput(['id']),
    retries: 2,
    idempotent: true,
  });

  await ui.getButton('Delete').click();
  await ui.alertDialog.getByRole('button', { name: 'Delete' }).click();
  await expect(page.getByRole('rowheader').locator('code')).toHaveText(['taken']);
});

test('the editor warns of an unmatched path and of a removed mapping, and keeps tags', async ({
  shopUi: ui,
  demo,
  page,
}) => {
  const request = { method: 'GET', url: `${demo.shop.url}/api/products/Blue%20mug` };
  const tool = {
    request,
    connection: 'shop',
    permission: 'read',
    output: ['name, prise'],
    tags: ['catalog'],
  };
  await demo.admin.put('/tools/look', { ...createHttpTool(), ...tool });
  await ui.goto('/tools/edit/look');
  await ui.getButton('Run test').click();
  await expect(page.getByText('Nothing in this response matches')).toContainText('matches prise.');
  await expect(ui.getRegion('What the model sees').locator('pre')).toHaveText('{ "name": "Blue mug" }');
  await ui.getField('Output mapping').fill('name, price');
  await expect(ui.getRegion('What the model sees')).toContainText('price');
  await expect(page.getByText('Nothing in this response matches')).toBeHidden();

  await ui.getField('Output mapping').fill('');
  await page.getByText('Errors:').click();
  await ui.getField('Error mapping').fill('reason');
  await ui.getField('Always sent to the model').check();
  await ui.getButton('Save').click();
  await expect(ui.alertDialog).toContainText('every field of every reply');
  await ui.alertDialog.getByRole('button', { name: 'Save anyway' }).click();
  await expect
    .poll(() => demo.admin.get('/tools/look'))
    .toMatchObject({ output: [], errorOutput: ['reason'], pinned: true, tags: ['catalog'] });
});

test('a draft survives navigation and a reload', async ({ ui, server, page }) => {
  await server.admin.put('/tools/look', createHttpTool());
  await ui.goto('/tools/edit/look');
  await ui.getField('Description').fill('Half a thought');
  await ui.getLink('Connections').click();
  await ui.getLink('Tools').click();
  await expect(ui.getRow('look')).toContainText('Unsaved changes');
  await page.reload();
  await ui.getLink('Look').click();
  await expect(ui.getField('Description')).toHaveValue('Half a thought');
  await ui.getButton('Discard').click();
  await expect(ui.getField('Description')).toHaveValue('A tool.');
});

test('a save with a stale version is rejected, and both members’ changes are kept', async ({
  ui,
  server,
  page,
}) => {
  await server.admin.put('/tools/look', createHttpTool());
  // With the event stream blocked, the page keeps its stale version.
  await page.route('**/api/events', () => {});
  await ui.goto('/tools/edit/look');
  await ui.getField('Description').fill('Mine');
  await ui.getField('Title').fill('My title');
  await server.admin.patch('/tools/look', { description: 'Theirs', mode: 'staff' });

  await ui.getButton('Save').click();
  await expect(
    page.getByText('Not saved: someone else, or you in another tab, changed this first.'),
  ).toBeVisible();
  await expect(page.getByText('Description is now: Theirs')).toBeVisible();
  await ui.getButton('Save').click();
  await expect(page.getByText('First choose between your version and theirs.')).toBeVisible();
  expect(await server.admin.get('/tools/look')).toMatchObject({ description: 'Theirs', title: '' });

  await ui.getButton('Use theirs').click();
  await ui.getButton('Save').click();
  await expect(ui.toast).toHaveText('Saved.');
  expect(await server.admin.get('/tools/look')).toMatchObject({
    description: 'Theirs',
    title: 'My title',
    mode: 'staff',
  });
});

test('an open editor applies a concurrent change to unedited fields, and reports a conflict on an edited one', async ({
  ui,
  server,
}) => {
  await server.admin.put('/tools/look', createHttpTool());
  await ui.goto('/tools/edit/look');
  await ui.getField('Description').fill('Mine');
  await server.admin.patch('/tools/look', { description: 'Theirs', enabled: false });
  await expect(ui.getField('Enabled')).not.toBeChecked();
  await ui.getButton('Keep mine').click();
  await ui.getButton('Save').click();
  await expect
    .poll(() => server.admin.get('/tools/look'))
    .toMatchObject({ description: 'Mine', enabled: false });
});
