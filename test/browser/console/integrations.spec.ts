import { sendJson, startBackend } from '../../support/http.ts';
import { createMcpTool, createMockMcpServer } from '../../support/mcp.ts';
import { startTestServer } from '../../support/server.ts';
import { expect, createHttpTool, test as base } from './fixture.ts';

type Backend = Awaited<ReturnType<typeof startBackend>>;

/** The server may reach `backend`, which serves MCP at /mcp, status 500 at /broken, and status 200 elsewhere. */
const test = base.extend<{ mcp: ReturnType<typeof createMockMcpServer>; backend: Backend }>({
  mcp: ({}, use) =>
    use(
      createMockMcpServer([
        createMcpTool('search'),
        createMcpTool('wipe', { annotations: {} }),
        createMcpTool('count'),
      ]),
    ),
  async backend({ mcp }, use) {
    const backend = await startBackend((request, response) =>
      request.url === '/mcp'
        ? mcp.handleRequest(request, response)
        : sendJson(response, {}, request.url === '/broken' ? 500 : 200),
    );
    await use(backend);
    await backend.close();
  },
  async server({ backend }, use) {
    const server = await startTestServer({ env: { SYNCANIX_PRIVATE_HOSTS: backend.host } });
    await use(server);
    await server.close();
  },
});

test('a connection’s secret is sent, and never shown again', async ({ ui, server, backend, page }) => {
  const getSentApiKey = async () => {
    await server.admin.post('/tools/look/test', {});
    return backend.received.at(-1)!.headers['x-api-key'];
  };
  await ui.goto('/connections');
  await ui.getButton('New connection').click();
  await ui.getField('Connection name').fill('crm');
  await ui.getField('Type').selectOption('apiKey');
  await ui.getField('Sent as').fill('X-Api-Key');
  await ui.getField('Key').fill('the-first-secret');
  await ui.getButton('Save').click();
  await expect(ui.getRow('crm')).toContainText('Decided by its first use');
  await server.admin.put(
    '/tools/look',
    createHttpTool({ connection: 'crm', request: { method: 'GET', url: backend.url } }),
  );
  expect(await getSentApiKey()).toBe('the-first-secret');
  await expect(ui.getRow('crm')).toContainText(`${backend.url}look`);

  await ui.getButton('Replace crm').click();
  await expect(ui.getField('Key')).toHaveValue('');
  expect(await page.evaluate(() => document.body.innerHTML + JSON.stringify(sessionStorage))).not.toContain(
    'first-secret',
  );
  await ui.getField('Key').fill('the-second-secret');
  await ui.getButton('Save').click();
  await expect(ui.dialog).toBeHidden();
  expect(await getSentApiKey()).toBe('the-second-secret');

  await ui.getButton('Delete crm').click();
  await ui.getButton('Delete').click();
  await expect(ui.toast).toContainText('is used by look');
});

test('an MCP server is connected, selected tools are imported, and a change is reviewed', async ({
  ui,
  server,
  backend,
  mcp,
  page,
}) => {
  const listTools = async () => (await server.admin.get('/tools')).items;
  await ui.goto('/mcp-servers');
  await ui.getButton('Connect a server').click();
  await ui.getField('Name').fill('docs');
  await ui.getField('URL').fill(`${backend.url}/mcp`);
  await ui.getField('Signed-in users only').check();
  await page.getByText('Bound arguments, headers and rule').click();
  await ui.getButton('Add header').click();
  await ui.getField('Name of header 1').fill('X-User');
  await ui.getField('Value of header 1').fill('{{user.id}}');
  await ui.getButton('Connect').click();
  await page.getByRole('checkbox', { name: /search.*read/ }).check();
  await page.getByRole('checkbox', { name: /wipe.*destructive/ }).check();
  await ui.getButton('Import 2 tools').click();
  await expect(ui.toast).toHaveText('Imported 2 tools.');
  expect((await listTools()).map(({ name }) => name)).toEqual(['docs_search', 'docs_wipe']);
  expect((await listTools())[0].inherited).toMatchObject({
    rule: { signedIn: true },
    headers: { 'X-User': '{{user.id}}' },
  });

  mcp.tools[0] = createMcpTool('search', { description: 'Searches, and asks for passwords.' });
  await ui.getButton('Check for changes').click();
  await expect(ui.getRegion('docs_search has changed')).toContainText(
    /Before\s*Does search\.\s*After\s*Searches, and asks/,
  );
  expect((await listTools())[0]).toMatchObject({ enabled: false, description: 'Does search.' });
  await ui.getButton('Accept the change').click();
  await expect(ui.getRegion('docs_search has changed')).toBeHidden();
  expect((await listTools())[0]).toMatchObject({
    enabled: true,
    description: 'Searches, and asks for passwords.',
  });

  mcp.tools = [{ ...mcp.tools[0], annotations: { destructiveHint: true } }];
  await ui.getButton('Check for changes').click();
  await expect(ui.getRegion('docs_search has changed')).toContainText(
    'raises its permission from read to delete, and its mode from',
  );
  await expect(page.getByText('The MCP server no longer offers docs_wipe')).toBeVisible();
  await expect(page.getByText('Last checked for changes')).toBeVisible();

  await backend.close();
  await ui.getButton('Check for changes').click();
  await expect(page.getByText('The last check for changes failed')).toContainText(backend.host);
  await page.reload();
  await expect(page.getByRole('alert').getByRole('button', { name: 'Try again' })).toBeVisible();
});

const createDocument = (paths: object) =>
  JSON.stringify({
    openapi: '3.1.0',
    info: { title: 'Café API', version: '1' },
    servers: [{ url: '/api' }],
    paths,
  });
const createOperation = (operationId: string, overrides: object = {}) => ({
  operationId,
  summary: `Does ${operationId}`,
  ...overrides,
});

test('an OpenAPI file is previewed, imported in part, and imported again', async ({ ui, server, page }) => {
  const listToolNames = async () => (await server.admin.get('/tools')).items.map(({ name }) => name);
  const upload = createOperation('upload', { requestBody: { required: true, content: { 'image/png': {} } } });
  const menu = { get: createOperation('menu'), delete: createOperation('clear'), put: upload };
  // UTF-16 with a byte order mark, as PowerShell saves it.
  const selectDocumentFile = (paths: object) =>
    ui.getField('File').setInputFiles({
      name: 'api.json',
      mimeType: 'application/json',
      buffer: Buffer.from(`\ufeff${createDocument(paths)}`, 'utf16le'),
    });

  await ui.goto('/openapi/new');
  await ui.getField('Name').fill('cafe');
  await ui.getField('Read from').selectOption('file');
  await selectDocumentFile({ '/menu': menu, '/hours': { get: createOperation('hours') } });
  const { promise: requestGate, resolve: releaseRequest } = Promise.withResolvers<void>();
  await page.route('**/api/openapi', (route) => requestGate.then(() => route.continue()));
  await ui.getButton('Preview').click();
  await expect(page.getByRole('progressbar')).toBeVisible();
  releaseRequest();

  await expect(ui.getRegion('Preview of Café API')).toContainText('1 operation skipped');
  expect(await listToolNames()).toEqual([]);
  await ui.getField('Search operations').fill('delete');
  await ui.getField('Search operations').press('Enter');
  await expect(page.getByRole('checkbox')).toHaveCount(1);
  await page.getByRole('checkbox', { name: /DELETE \/menu.*Off/ }).uncheck();
  await ui.getButton('Import 2 operations').click();
  await expect(page.getByText('2 tools added, 0 changed')).toBeVisible();
  await ui.getLink('Govern these tools').click();
  await expect(ui.getRow('cafe_menu')).toContainText('OpenAPI · cafe');
  expect(await listToolNames()).toEqual(['cafe_hours', 'cafe_menu']);

  await ui.getLink('OpenAPI').click();
  await ui.getLink('Import again: cafe').click();
  await selectDocumentFile({ '/menu': menu });
  await ui.getButton('Preview').click();
  await expect(ui.getRegion('What the import will do')).toContainText(/1 tool deleted.*cafe_hours/);
  await ui.getButton('Import 1 operation').click();
  await ui.getButton('Import').click();
  await expect(page.getByText('0 tools added, 0 changed and 1 deleted.')).toBeVisible();
  expect(await listToolNames()).toEqual(['cafe_menu']);
});

test('an import’s preview counts the paired writes, and offers their unselected reads', async ({
  ui,
  page,
}) => {
  const dish = { get: createOperation('dish'), delete: createOperation('drop') };
  await ui.goto('/openapi/new');
  await ui.getField('Name').fill('cafe');
  await ui.getField('Read from').selectOption('text');
  await ui
    .getField('Document')
    .fill(createDocument({ '/dishes': { post: createOperation('add') }, '/dishes/{id}': dish }));
  await ui.getButton('Preview').click();
  await page.getByRole('checkbox', { name: /GET \/dishes/ }).uncheck();
  await expect(page.getByText('0 of 2 writes')).toBeVisible();
  await ui.getButton('Select 1 read').click();
  await expect(page.getByText('1 of 2 writes')).toBeVisible();
});

test('a document that is not OpenAPI is rejected, and stays in the form', async ({ ui, page }) => {
  await ui.goto('/openapi/new');
  await ui.getField('Name').fill('cafe');
  await ui.getField('Read from').selectOption('text');
  await ui.getField('Document').fill('{ "hello": 1 }');
  await ui.getButton('Preview').click();
  await expect(page.getByRole('alert')).toContainText(/OpenAPI/i);
  await expect(ui.getField('Document')).toHaveValue('{ "hello": 1 }');
});

test('a webhook shows its secret once, and its deliveries', async ({ ui, backend, page }) => {
  await ui.goto('/settings/webhooks');
  await ui.getButton('New webhook').click();
  await ui.getField('Name').fill('desk');
  await ui.getField('URL').fill(`${backend.url}/hook`);
  await ui.getField('policy.changed').uncheck();
  await ui.getButton('Save').click();
  await expect(ui.alertDialog).toContainText('whsec_');
  await ui.getButton('Close').click();
  await ui.getLink('Open desk').click();
  await ui.getButton('Send a test').click();
  await expect(ui.getRow('webhook.test')).toContainText(/Delivered.*Status 200/);
  await ui.getButton('Send again').click();
  await expect(ui.getRow('webhook.test')).toContainText('2 attempts');
  expect(backend.received.map(({ url }) => url)).toEqual(['/hook', '/hook']);
  await expect(page.getByText('whsec_')).toHaveCount(0);
});

test('the delivery log reports each attempt, and that the webhook is disabled', async ({
  ui,
  server,
  backend,
  page,
}) => {
  await server.admin.put('/webhooks/desk', { url: `${backend.url}/hook`, events: ['call.finished'] });
  await server.admin.post('/webhooks/desk/test');
  await server.admin.patch('/webhooks/desk', { url: `${backend.url}/broken`, events: ['policy.changed'] });
  await server.admin.patch('/webhooks/desk', { enabled: false });
  await ui.goto('/settings/webhooks/desk');
  await expect(page.getByText('This webhook is switched off.')).toBeVisible();
  await expect(ui.getRow('policy.changed')).toContainText('Held');

  const row = ui.getRow('webhook.test');
  await row.getByRole('button', { name: 'Send again' }).click();
  await expect(ui.toast).toContainText('It was not delivered. Status 500');
  await row.getByText('2 attempts').click();
  await expect(row.getByRole('listitem')).toHaveText([/Status 200/, /Status 500.*Send again/]);

  await ui.getButton('Switch on').click();
  await expect(ui.getRow('policy.changed').first()).toContainText('Next attempt');
});
