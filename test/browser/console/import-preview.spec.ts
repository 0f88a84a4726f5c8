import {
  createJsonBody,
  createObjectSchema,
  createOpenApiDocument,
  STRING_SCHEMA,
} from '../../support/openapi-documents.ts';
import { storeUncheckedTool } from '../../support/stored-tools.ts';
import { expectAccessible } from './expect-accessible.ts';
import { createHttpTool, expect, test, type ConsoleDriver } from './fixture.ts';

const createRead = (operationId: string, tag: string, overrides: object = {}) => ({
  get: { operationId, tags: [tag], ...overrides },
});
const DISH_SCHEMA = createObjectSchema({ id: STRING_SCHEMA, name: STRING_SCHEMA, image_url: STRING_SCHEMA });
const PATHS = {
  '/dish': createRead('dish', 'menu', { responses: { 200: createJsonBody(DISH_SCHEMA) } }),
  '/old-dish': createRead('oldDish', 'menu', { deprecated: true }),
  '/tokens': createRead('tokens', 'staff'),
};
const ORDER_PATHS = Array.from({ length: 30 }, (_, index) => [
  `/orders${index}`,
  createRead(`order${index}`, 'orders'),
]);
const formatDocument = (paths: object) =>
  JSON.stringify(createOpenApiDocument(paths, { servers: [{ url: '/api' }] }));

async function previewDocument(ui: ConsoleDriver, paths: object): Promise<void> {
  await ui.getField('Read from').selectOption('text');
  await ui.getField('Document').fill(formatDocument(paths));
  await ui.getButton('Preview').click();
}

test('the preview groups operations, shows the effect of each tick, and refuses a taken name', async ({
  ui,
  server,
  page,
}) => {
  const paths = { ...PATHS, ...Object.fromEntries(ORDER_PATHS) };
  await server.admin.patch('/settings', { limits: { toolCharacters: 3_000 } });
  await ui.goto('/openapi/new');
  await ui.getField('Name').fill('cafe');
  await previewDocument(ui, paths);
  await expect(page.getByRole('checkbox', { name: /^All of/ })).toHaveCount(3);
  await expect(page.getByRole('checkbox', { name: /GET/ })).toHaveCount(0);
  await expect(ui.getRegion('Prompt size')).toContainText('Above the limit');

  await ui.getField('All of orders').press('Space');
  await page.keyboard.press('Enter');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('checkbox', { name: /GET \/tokens.*Starts off: about tokens/ })).toBeChecked();
  await expect(ui.getRegion('Prompt size')).toContainText('every tool as written');
  await expect(ui.getRegion('What the import will do')).toContainText(
    /3 tools added.*2 of the added tools start off/,
  );
  await ui.getField('Search operations').fill('order29');
  await ui.getField('All of orders').check();
  await ui.getField('Search operations').clear();
  await expect(ui.getField('All of orders')).toBeChecked({ indeterminate: true });
  await expectAccessible(page, 'import preview');
  await ui.getButton('Import 4 operations').click();
  await expect(page.getByRole('status').filter({ hasText: '4 tools added' })).toBeVisible();

  await ui.goto('/openapi/new');
  await ui.getField('Name').fill('cafe');
  await previewDocument(ui, paths);
  await expect(ui.getField('Name')).toHaveAttribute('aria-invalid', 'true');

  await ui.goto('/openapi/again/cafe');
  await previewDocument(ui, paths);
  await ui.getField('All of staff').uncheck();
  await expect(ui.getRegion('What the import will do')).toContainText(/1 tool deleted.*cafe_tokens/);
  await ui.getButton('Import 3 operations').click();
  await expect(ui.alertDialog).toContainText('cafe_tokens');
  await expect(ui.alertDialog).not.toContainText('differs');
  await ui.getButton('Import').click();
  await expect(page.getByText('0 tools added, 0 changed and 1 deleted.')).toBeVisible();
});

test('the editor suggests a mapping, and flags an unused parameter', async ({ ui, server, page }) => {
  await server.admin.post('/openapi', { name: 'cafe', document: formatDocument(PATHS) });
  await ui.goto('/tools/edit/cafe_dish');
  await expect(ui.getField('Output mapping')).toHaveValue('');
  await ui.getButton('Use the suggestion').click();
  await expect(ui.getField('Output mapping')).toHaveValue('id\nname');
  await ui.getButton('Save').click();
  await expect.poll(async () => (await server.admin.get('/tools/cafe_dish')).output).toEqual(['id', 'name']);

  const request = { method: 'POST', url: '/api/notes', body: { title: 'As pasted' } };
  await storeUncheckedTool(server, 'note', createHttpTool({ parameters: [{ name: 'title' }], request }));
  await ui.goto('/tools');
  await expect(ui.getRow('note')).toContainText('Unused parameter');
  await ui.getLink('Note').click();
  await expect(page.getByText('The request never sends title')).toBeVisible();
  await ui.getField('Title').fill('Leave a note');
  await ui.getButton('Save').click();
  await expect(page.getByRole('alert')).toContainText('"title" is never sent');
  await ui.getField('Body').fill('{ "title": "{{title}}" }');
  await ui.getButton('Save').click();
  await expect.poll(async () => (await server.admin.get('/tools/note')).unusedParameters).toEqual([]);
});

test('tools from an earlier import are reviewed: one is kept on, and the other switched off', async ({
  ui,
  server,
  page,
}) => {
  await server.admin.post('/openapi', { name: 'cafe', document: formatDocument(PATHS) });
  await server.services.catalog.change('an earlier release', (draft) => {
    const api = draft.base.apis.get('cafe')!;
    const records = Object.entries(api.tools).map(([name, { operation, digest }]) => [
      name,
      { operation, digest },
    ]);
    draft.put('apis', 'cafe', { ...api, tools: Object.fromEntries(records) });
    for (const [name, tool] of draft.base.tools) draft.put('tools', name, { ...tool, enabled: true });
  });
  await ui.goto('/tools');
  await expect(page.getByText('2 imported tools to review')).toBeVisible();
  await ui.getButton('Review').click();
  await page.getByRole('checkbox', { name: /cafe_tokens.*about tokens/ }).uncheck();
  await ui.getButton('Keep 1 on').click();
  await expect(ui.dialog).not.toContainText('cafe_old_dish');
  await ui.getButton('Switch 1 off').click();
  await expect(ui.getButton('Review')).toHaveCount(0);
  expect((await server.admin.get('/tools?enabled=false')).items).toMatchObject([{ name: 'cafe_tokens' }]);
});
