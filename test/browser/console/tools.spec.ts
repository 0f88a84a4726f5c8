import type { TestServer } from '../../support/server.ts';
import { expect, createHttpTool, test } from './fixture.ts';

const getToolName = (index: number) => `tool_${String(index).padStart(2, '0')}`;
const getToolStates = async ({ admin }: TestServer) =>
  (await admin.get('/tools')).items.map(({ enabled, effectiveMode, version }) => ({
    enabled,
    mode: effectiveMode,
    version,
  }));

/** Adds 60 tools, of which the first page loads 50. Every third is disabled, and the modes repeat every 5. */
async function addSixtyTools({ admin }: TestServer) {
  const modes = ['auto', 'auto', 'visitor', 'staff', 'never'];
  for (let index = 0; index < 60; index++)
    await admin.put(
      `/tools/${getToolName(index)}`,
      createHttpTool({ enabled: index % 3 > 0, mode: modes[index % 5] }),
    );
}

for (const [button, oldState, newState, changeCount] of [
  ['Enable all', { enabled: false }, { enabled: true }, 17],
  ['Disable all', { enabled: true }, { enabled: false }, 33],
  ['Require confirmation for all', { mode: 'auto' }, { mode: 'visitor' }, 20],
  ['Remove confirmation from all', { mode: 'visitor' }, { mode: 'auto' }, 10],
] as const)
  test(`${button} needs a confirmation, and changes only the loaded rows that differ`, async ({
    ui,
    server,
  }) => {
    await addSixtyTools(server);
    const before = await getToolStates(server);
    await ui.goto('/tools');

    await ui.getButton(button).click();
    await expect(ui.alertDialog).toContainText(`This changes ${changeCount} of the 50 loaded rows.`);
    await expect(ui.alertDialog).toContainText('10 more tools are not loaded and will not change.');
    await ui.getButton('Cancel').click();
    expect(await getToolStates(server)).toEqual(before);

    await ui.getButton(button).click();
    await ui.getButton(`Change ${changeCount} tools`).click();
    await expect(ui.toast).toHaveText(`Changed ${changeCount} tools.`);
    // They changed in one transaction, so they share one version.
    const version = before.at(-1).version + 1;
    const isAffected = (tool: object) =>
      Object.entries(oldState).every(([key, value]) => tool[key] === value);
    expect(await getToolStates(server)).toEqual(
      before.map((tool, index) =>
        index < 50 && isAffected(tool) ? { ...tool, ...newState, version } : tool,
      ),
    );

    await ui.getButton(button).click();
    await expect(ui.alertDialog).toContainText('Nothing to change');
    await ui.getButton('Close').click();
    await ui.getButton('Load more').click();
    await expect(ui.getRow('tool_59')).toBeVisible();
    await ui.getButton(button).click();
    await expect(ui.alertDialog).toContainText('of the 60 loaded rows');
    await expect(ui.alertDialog).not.toContainText('not loaded');
  });

test('a bulk change is atomic when one of its tools was deleted', async ({ ui, server }) => {
  for (const name of ['first', 'second'])
    await server.admin.put(`/tools/${name}`, createHttpTool({ enabled: false }));
  await ui.goto('/tools');
  await ui.getButton('Enable all').click();
  await server.admin.delete('/tools/second');
  await ui.getButton('Change 2 tools').click();
  await expect(ui.toast).toContainText('second');
  expect((await server.admin.get('/tools/first')).enabled).toBe(false);
});

test('enabling a tool with a connection and no rule warns of the credential', async ({ ui, server }) => {
  const toolWithConnection = createHttpTool({
    enabled: false,
    connection: 'crm',
    request: { method: 'GET', url: 'https://crm.example.com/' },
  });
  await server.admin.put('/connections/crm', { type: 'bearer', token: 'a-secret-token' });
  await server.admin.put('/tools/open', toolWithConnection);
  await server.admin.put('/tools/ruled', { ...toolWithConnection, rule: { signedIn: true } });
  await ui.goto('/tools');

  await ui.getButton('Enable all').click();
  await expect(ui.alertDialog).toContainText(
    'Every visitor will be able to use that credential. 1 tool uses the connection “crm”',
  );
  await ui.getButton('Cancel').click();

  await ui.getSwitch('Enabled: open').click();
  await expect(ui.alertDialog).toContainText('Every visitor will be able to use that credential.');
  await ui.getButton('Cancel').click();
  await expect(ui.getSwitch('Enabled: open')).not.toBeChecked();
  await ui.getSwitch('Enabled: ruled').click();
  await expect.poll(() => getToolStates(server)).toMatchObject([{ enabled: false }, { enabled: true }]);
});

test('the two switches are independent, and do not change a staff mode', async ({ ui, server }) => {
  await server.admin.put('/tools/look', createHttpTool({ enabled: false, permission: 'read' }));
  await server.admin.put('/tools/pay', createHttpTool({ permission: 'financial' }));
  await ui.goto('/tools');
  await expect(ui.getRow('look')).toContainText(/read.*HTTP.*Automatic/);
  await expect(ui.getRow('pay')).toContainText(/destructive.*HTTP.*Staff approve/);

  await ui.getSwitch('Require confirmation: look').click();
  await expect(ui.getRow('look')).toContainText('Visitor confirms');
  expect((await getToolStates(server))[0]).toMatchObject({ enabled: false, mode: 'visitor' });
  await ui.getSwitch('Enabled: look').click();
  await expect
    .poll(async () => (await getToolStates(server))[0])
    .toMatchObject({ enabled: true, mode: 'visitor' });

  await ui.getSwitch('Require confirmation: pay').click({ force: true });
  await expect(ui.toast).toContainText('Staff approve each call');
  expect((await getToolStates(server))[1].mode).toBe('staff');
});

test('a stale row can’t overwrite a staff mode', async ({ ui, server, page }) => {
  for (const name of ['look', 'pay']) await server.admin.put(`/tools/${name}`, createHttpTool());
  await page.route('**/api/events', () => {});
  await ui.goto('/tools');
  await expect(ui.getRow('pay')).toBeVisible();
  await server.admin.patch('/tools/look', { title: 'Look it up' });
  await server.admin.patch('/tools/pay', { permission: 'financial' });

  await ui.getSwitch('Require confirmation: look').click();
  await expect(ui.getRow('look')).toContainText(/Look it up.*Automatic/);
  await ui.getSwitch('Require confirmation: pay').click();
  await expect(ui.toast).toContainText('Staff approve each call');
  expect((await getToolStates(server))[1].mode).toBe('staff');
});

test('a switch whose save fails reverts and shows the error', async ({ ui, server, page }) => {
  await server.admin.put('/tools/look', createHttpTool());
  await ui.goto('/tools');
  await page.route('**/api/tools/look', (route) => route.abort());
  await ui.getSwitch('Enabled: look').click();
  await expect(ui.toast).toContainText('The server does not answer');
  await expect(ui.getSwitch('Enabled: look')).toBeChecked();
});

test('an unknown or malformed path shows an error and leaves navigation working', async ({ ui, page }) => {
  for (const path of ['/tools/edit/gone', '/tools/edit/%E0']) {
    await ui.goto(path);
    await expect(page.getByRole('alert')).toBeVisible();
    await ui.getLink('Connections').click();
    await expect(page.getByText('No connections yet')).toBeVisible();
  }
});

test('search and filters reach unloaded rows, and are stored in the URL', async ({ ui, server, page }) => {
  await addSixtyTools(server);
  await ui.goto('/tools');
  await ui.getField('Search tools').pressSequentially('tool_5');
  await ui.getField('Mode').selectOption('staff');
  const names = page.getByRole('rowheader').locator('code');
  await expect(names).toHaveText(['tool_53', 'tool_58']);
  await expect(page).toHaveURL(/\?q=tool_5&mode=staff$/);
  await page.reload();
  await expect(names).toHaveText(['tool_53', 'tool_58']);
  await ui.getField('Side effect').selectOption('destructive');
  await ui.getLink('Clear the filters').click();
  await expect(page.getByText('Showing 50 of 60')).toBeVisible();
});

test('every open tab receives other members’ changes, and the banners show on every page', async ({
  ui,
  server,
  page,
  context,
}) => {
  await server.admin.put('/tools/look', createHttpTool());
  await ui.goto('/tools');
  await expect(ui.getSwitch('Enabled: look')).toBeChecked();
  // More than the six connections that a browser opens to one host.
  const otherTabs = [];
  for (const path of [
    'approvals',
    'activity',
    'connections',
    'mcp-servers',
    'openapi',
    'settings',
    'setup',
  ]) {
    otherTabs.push(await context.newPage());
    await otherTabs.at(-1).goto(`${server.url}/${path}`);
  }

  await server.admin.patch('/tools/look', { enabled: false });
  await server.admin.put('/tools/fresh', createHttpTool());
  await server.admin.patch('/settings', { killSwitch: true, paused: true });
  await expect(ui.getSwitch('Enabled: look')).not.toBeChecked();
  await expect(ui.getRow('fresh')).toBeVisible();
  for (const tab of [page, ...otherTabs])
    await expect(tab.getByText(/^(The kill switch is on|All tools are paused)\.$/)).toHaveCount(2);

  for (const tab of otherTabs) await tab.close();
  await server.admin.patch('/settings', { paused: false });
  await expect(ui.getSwitch('Pause all tools')).not.toBeChecked();
  await ui.getButton('Turn off').click();
  await expect(ui.getSwitch('Kill switch')).not.toBeChecked();
});

test('an ability that is declared before a page registers it keeps its settings', async ({
  ui,
  server,
  site,
  context,
  page,
}) => {
  await ui.goto('/tools/abilities');
  await ui.getButton('Declare an ability').click();
  await ui.getField('Name').fill('wipe');
  await ui.getField('Permission').selectOption('delete');
  await ui.getButton('Declare').click();
  await expect(ui.getRow('wipe')).toContainText(/destructive.*Declared.*Not seen yet/);
  await ui.getSwitch('Active: wipe').click();

  const shop = await context.newPage();
  const script = `for (const name of ['wipe', 'wave']) syncanix.registerAction({ name, title: '<b>' + name, description: 'Does it.', permission: 'read', execute() {} });
    syncanix.open();`;
  await shop.goto(site.servePage({ script }, '/cart'));
  await expect(ui.getRow('wipe')).toContainText(
    new RegExp(`<b>wipe.*destructive.*DeclaredSeen.*${site.host}/cart`),
  );
  await expect(ui.getRow('wave')).toContainText(/readSeen.*Automatic/);
  await expect(page.getByRole('table').locator('b')).toHaveCount(0);
  expect(await server.admin.get('/tools/wipe')).toMatchObject({ enabled: false, permission: 'delete' });
});
