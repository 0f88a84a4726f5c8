import type { Locator } from '@playwright/test';
import { expect, createHttpTool, test } from './fixture.ts';
import { seedAllViews } from './demo-data.ts';
import { expectAccessible } from './expect-accessible.ts';

const SCREENS = {
  light: { colorScheme: 'light' },
  dark: { colorScheme: 'dark' },
  'on a phone': { viewport: { width: 360, height: 740 }, hasTouch: true },
} as const;

for (const [name, screen] of Object.entries(SCREENS))
  test.describe(name, () => {
    test.use({ ...screen, reducedMotion: 'reduce' });
    test.describe.configure({ timeout: 300_000 });

    test('no page has an axe violation or overflows horizontally', async ({
      shopUi: ui,
      demo,
      model,
      page,
    }) => {
      const consoleErrors: string[] = [];
      page.on('console', (message) => message.type() === 'error' && consoleErrors.push(message.text()));
      const viewPaths = await seedAllViews(demo, model);
      await demo.admin.patch('/settings', { killSwitch: true });
      for (const path of viewPaths) {
        await ui.goto(path);
        await expectAccessible(page, path);
      }
      expect(consoleErrors).toEqual([]);
    });

    test('no dialog, test result, empty list or sign-in page has an axe violation or overflows', async ({
      shopUi: ui,
      demo,
      page,
    }) => {
      await demo.admin.patch('/tools/list_products', {
        request: { url: `${demo.shop.url}/api/products` },
        runsOn: 'server',
      });
      const steps: [path: string, button: string, expectedElement: Locator][] = [
        ['/tools', 'Remove confirmation from all', ui.alertDialog],
        ['/tools/abilities', 'Declare an ability', ui.dialog],
        ['/tools/new', 'Paste cURL', ui.dialog],
        ['/tools/edit/list_products', 'Run test', ui.getRegion('Response')],
        ['/activity', 'Tool list_products', ui.dialog],
        ['/connections', 'New connection', ui.dialog],
        ['/mcp-servers/warehouse', 'Edit', ui.dialog],
        ['/settings/webhooks', 'New webhook', ui.dialog],
        ['/settings/team', 'Invite someone', ui.dialog],
      ];
      for (const [path, button, expectedElement] of steps) {
        await ui.goto(path);
        await ui.getButton(button).first().click();
        await expect(expectedElement).toBeVisible();
        await expectAccessible(page, `${path}: ${button}`);
      }

      await ui.goto('/openapi/new');
      await ui.getField('Name').fill('store');
      await ui.getField('Document URL').fill(`${demo.shop.url}/api/openapi.json`);
      await ui.getButton('Preview').click();
      await expect(ui.getButton('Tick all')).toBeVisible();
      await expectAccessible(page, 'the preview');
      await ui.goto('/approvals');
      await expectAccessible(page, 'the empty inbox');
      await page.context().clearCookies();
      await page.reload();
      await expectAccessible(page, 'the sign-in');
    });
  });

test('a tool can be disabled and edited with the keyboard alone', async ({ ui, server, page }) => {
  async function pressTabUntilFocused(target: Locator) {
    await expect(target).toBeVisible();
    for (
      let pressCount = 0;
      pressCount < 60 && !(await target.evaluate((node) => node === document.activeElement));
      pressCount++
    )
      await page.keyboard.press('Tab');
    await expect(target).toBeFocused();
    await expect(target).toHaveCSS('outline-style', 'solid');
  }
  const getSavedTool = () => server.admin.get('/tools/look');
  await server.admin.put('/tools/look', createHttpTool());
  await ui.goto('/tools');

  await pressTabUntilFocused(ui.getButton('Remove confirmation from all'));
  await page.keyboard.press('Enter');
  await expect(ui.getButton('Cancel')).toBeFocused();
  await page.keyboard.press('Escape');
  await expect(ui.getButton('Remove confirmation from all')).toBeFocused();

  await pressTabUntilFocused(ui.getSwitch('Enabled: look'));
  await page.keyboard.press('Space');
  await expect.poll(getSavedTool).toMatchObject({ enabled: false, mode: null });
  await expect(ui.getSwitch('Enabled: look')).toBeFocused();

  await page.keyboard.press('Shift+Tab');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { name: 'Look' })).toBeFocused();
  await pressTabUntilFocused(ui.getField('Title'));
  await page.keyboard.type('Look it up\n');
  await expect.poll(getSavedTool).toMatchObject({ title: 'Look it up' });
  await expect(ui.getField('Title')).toBeFocused();
  await page.goBack();
  await expect(page).toHaveTitle('Capabilities · Tools · Syncanix');
});

test.describe('a phone', () => {
  test.use(SCREENS['on a phone']);

  test('opens the inbox from the menu and approves a request', async ({ shopUi: ui, demo, model, page }) => {
    await seedAllViews(demo, model);
    await ui.goto('/tools');
    await ui.getButton('Menu 1').tap();
    await ui.getLink('Approvals 1').tap();
    await page.getByRole('link', { name: /Refund an order/ }).tap();
    await ui.getButton('Approve').tap();
    await expect(ui.getRegion('Result')).toContainText('refunded');
    await ui.getLink('All requests').tap();
    await expect(page.getByText('Nothing is waiting')).toBeVisible();
  });
});
