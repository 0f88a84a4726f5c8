// The `syncanix` import, bundled as a site would bundle it. The recipes are read from the manual.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { build, type Rolldown } from 'vite';
import { expect, test, type Site } from '../../support/browser.ts';
import { createToolCallReply } from '../../support/model.ts';

const MANUAL = readFileSync('docs/abilities.md', 'utf8');
const readRecipe = (heading: string) => MANUAL.split(`### ${heading}\n`)[1].match(/```\w+\n(.*?)```/s)![1];

/** Serves a page that runs `code`, in which `./recipe` is the given module. */
async function serveApp(site: Site, code: string, recipeCode = '', importSource = 'react') {
  const [entryPath, recipePath] = [resolve('test/app.jsx'), resolve('test/recipe.jsx')];
  const { output } = (await build({
    configFile: false,
    logLevel: 'error',
    // StrictMode runs effects twice only in development.
    define: { 'process.env.NODE_ENV': '"development"' },
    oxc: { jsx: { runtime: 'automatic', importSource } },
    plugins: [
      {
        name: 'app',
        resolveId: (id) => (id === entryPath ? entryPath : id === './recipe' ? recipePath : undefined),
        load: (id) => (id === entryPath ? code : id === recipePath ? recipeCode : undefined),
      },
    ],
    build: { write: false, minify: false, rolldownOptions: { input: entryPath } },
  })) as Rolldown.RolldownOutput;
  site.addRoute('/app.js', (_, response) =>
    response.writeHead(200, { 'content-type': 'text/javascript' }).end(output[0].code),
  );
  return '<div id="app"></div><script type="module" src="/app.js"></script>';
}

test('the import does nothing until load, keeps earlier calls, and runs a zod schema', async ({
  page,
  site,
  chat,
  model,
  server,
}) => {
  const body = await serveApp(
    site,
    `import { load, registerAction, send } from 'syncanix';
    import { z } from 'zod';
    const inputSchema = z.object({ sku: z.string().refine((sku) => sku !== 'gone', 'Sold out'), quantity: z.int().default(1) });
    registerAction({ name: 'buy', description: 'Buys.', permission: 'read', inputSchema, execute: (args) => args });
    send('Queued');
    window.go = () => load({ server: '${server.url}', position: 'bottom-left' });`,
  );
  const requestedUrls: string[] = [];
  page.on('request', (request) => requestedUrls.push(request.url()));
  await page.goto(site.servePage({ body, attributes: null }));
  await expect(page.locator('syncanix-widget')).toHaveCount(0);
  expect(requestedUrls.filter((url) => url.startsWith(server.url))).toEqual([]);

  model.enqueueReplies(
    createToolCallReply('buy', { sku: 'gone' }),
    createToolCallReply('buy', { sku: 'mug' }),
    'Bought.',
  );
  await page.evaluate('go()');
  await expect(chat.log).toContainText(/Queued.*Bought\./s);
  expect(model.requests[0].tools[0].function.parameters).toMatchObject({ required: ['sku'] });
  expect(model.getToolResults()).toEqual([
    expect.stringContaining('sku: Sold out'),
    '{"sku":"mug","quantity":1}',
  ]);
});

const APPS = {
  React: (reactRecipe: string) => ({
    recipe: reactRecipe,
    code: `import { StrictMode } from 'react'; import { createRoot } from 'react-dom/client'; import { TodoList } from './recipe';
      const root = createRoot(app); root.render(<StrictMode><TodoList /></StrictMode>); window.remove = () => root.unmount();`,
  }),
  Preact: (reactRecipe: string) => ({
    recipe: reactRecipe.replace("'react'", "'preact/hooks'").replace('syncanix/react', 'syncanix/preact'),
    code: `import { render } from 'preact'; import { TodoList } from './recipe';
      render(<TodoList />, app); window.remove = () => render(null, app);`,
  }),
  Vue: () => ({
    recipe: readRecipe('Vue'),
    code: `import { createApp, h, ref } from 'vue'; import { useAction } from './recipe';
      const root = createApp({ setup() {
        const todos = ref([]);
        const inputSchema = { type: 'object', properties: { text: { type: 'string' } } };
        useAction({ name: 'add_todo', description: 'Adds.', inputSchema, execute: ({ text }) => todos.value.push(text) });
        return () => h('ul', todos.value.map((text) => h('li', text)));
      } });
      root.mount(app); window.remove = () => root.unmount();`,
  }),
};

for (const [framework, createApp] of Object.entries(APPS))
  test(`the ${framework} recipe sees the latest state, and unregisters with its component`, async ({
    page,
    site,
    chat,
    model,
    server,
  }) => {
    await server.admin.put('/tools/add_todo', { kind: 'ability', mode: 'auto' });
    const { code, recipe: module } = createApp(readRecipe('React and Preact'));
    await page.goto(
      site.servePage({
        body: await serveApp(site, code, module, framework === 'Preact' ? 'preact' : 'react'),
      }),
    );
    await chat.open();
    model.enqueueReplies(
      { calls: ['A', 'B', 'C'].map((text) => ({ name: 'add_todo', args: { text } })) },
      'Added.',
    );
    await chat.say('Add');
    await expect(chat.log).toContainText('Added.');
    await expect(page.locator('#app li')).toHaveText(['A', 'B', 'C']);

    await page.evaluate('window.remove()');
    await chat.say('Again');
    await expect(chat.log).toContainText(/Again.*Done\./s);
    expect(model.getToolNames()).toEqual([]);
  });

test('useAction gives staff the latest render’s preview, after an edit that needs them', async ({
  page,
  site,
  chat,
  model,
  server,
}) => {
  const modeRules = [{ when: { arg: 'count', op: 'gt', value: 5 }, mode: 'staff' }];
  await server.admin.put('/tools/order', { kind: 'ability', modeRules });
  const code = `import { render } from 'preact'; import { useAction } from 'syncanix/preact';
    function Shop({ price }) {
      useAction({
        name: 'order', description: 'Orders.', execute() {},
        inputSchema: { type: 'object', properties: { count: { type: 'integer' } }, required: ['count'] },
        confirm: async () => 'Pay ' + price + ' each?',
        preview: ({ count }) => ({ Total: count * price }),
      });
    }
    window.setPrice = (price) => render(<Shop price={price} />, app);
    setPrice(10);`;
  await page.goto(site.servePage({ body: await serveApp(site, code, '', 'preact') }));
  await chat.open();
  model.enqueueReplies(createToolCallReply('order', { count: 2 }));
  await chat.say('Order');
  await expect(chat.dialog).toContainText(/Pay 10 each\?.*Total20/);
  await page.evaluate('setPrice(11)');
  await chat.dialog.getByRole('button', { name: 'Edit' }).click();
  await chat.dialog.getByLabel('Count').fill('9');
  await chat.confirm();
  await expect
    .poll(async () => (await server.admin.get('/calls')).items)
    .toMatchObject([
      { state: 'awaiting_staff', question: 'Pay 11 each?', preview: { fields: [{ value: 99 }] } },
    ]);
  await expect(chat.dialog).toHaveCount(0);
  await expect(chat.getCard('Order')).toContainText('Waiting for a team member');
});

test('the plain HTML recipe subscribes after a confirmation', async ({ page, site, chat, model, server }) => {
  site.addRoute('/subscribe', (_, response) => response.end());
  await page.goto(
    site.serveHtml(
      '/',
      `<!doctype html>${readRecipe('Plain HTML').replace('https://assistant.example.com', server.url)}`,
    ),
  );
  await chat.open();
  model.enqueueReplies(createToolCallReply('subscribe', { email: 'visitor@example.com' }), 'Subscribed.');
  await chat.say('Subscribe me as visitor@example.com');
  await expect(chat.dialog).toContainText('Subscribe visitor@example.com');
  await chat.confirm();
  await expect(chat.log).toContainText('Subscribed.');
  expect(site.received.filter(({ url }) => url === '/subscribe')).toMatchObject([
    { body: 'email=visitor%40example.com' },
  ]);
});

test('the bundler recipe runs with its schema’s default', async ({ page, site, chat, model, server }) => {
  const code = readRecipe('A bundler').replace('https://assistant.example.com', server.url);
  await page.goto(site.servePage({ body: await serveApp(site, code), attributes: null }));
  await chat.open();
  model.enqueueReplies(createToolCallReply('set_font_size'), 'Larger.');
  await chat.say('Larger text');
  await chat.confirm();
  await expect(page.locator('body')).toHaveCSS('font-size', '20px');
});
