import type { Page } from '@playwright/test';
import { joinTeam, PASSWORD } from '../../support/team.ts';
import { createVisitor } from '../../support/visitor.ts';
import { expect, createHttpTool, test, type ConsoleDriver } from './fixture.ts';

const RULE_PATH = '/tools/availability/rule/export';

async function submitSignIn(ui: ConsoleDriver, email: string): Promise<void> {
  await ui.getField('Email').fill(email);
  await ui.getField('Password').fill(PASSWORD);
  await ui.getButton('Sign in').click();
}

/** Ends the session with no sign-out, as its expiry does. */
async function expireSession(page: Page): Promise<void> {
  await page.context().clearCookies();
  await page.reload();
}

test('a removed member’s draft and open dialog don’t pass to the next member on the tab', async ({
  ui,
  server,
  page,
}) => {
  await server.admin.put('/tools/export', createHttpTool());
  await joinTeam(server, 'owner', 'next@example.com');
  await ui.goto(RULE_PATH);
  await ui.getField('Scopes').fill('private');
  await ui.getLink('Settings').click();
  await ui.getLink('Team').click();
  await ui.getButton('Remove next@example.com').click();

  const { items } = await server.admin.get('/team/members');
  await server.admin.delete(`/team/members/${items.find(({ email }) => email === 'owner@example.com').id}`);
  await expect(ui.alertDialog).toBeHidden();
  await submitSignIn(ui, 'next@example.com');
  await ui.getLink('Tools').click();
  await ui.getLink('Availability').click();
  await ui.getLink('Edit rule: export').click();
  await expect(ui.getField('Scopes')).toHaveValue('');
  await page.reload();
  await expect(ui.getField('Scopes')).toHaveValue('');
});

test('a draft is kept for its member while another member uses the tab', async ({ ui, server, page }) => {
  await server.admin.put('/tools/export', createHttpTool());
  await joinTeam(server, 'owner', 'next@example.com');
  await ui.goto(RULE_PATH);
  await ui.getField('Scopes').fill('first');
  await expireSession(page);
  await submitSignIn(ui, 'next@example.com');
  await expect(ui.getField('Scopes')).toHaveValue('');
  await ui.getField('Scopes').fill('second');
  await ui.getButton('Sign out').click();
  await submitSignIn(ui, 'owner@example.com');
  await expect(ui.getField('Scopes')).toHaveValue('first');
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain('second');
});

test('a draft from release 0.1.0 opens for the member who is signed in, and for no later one', async ({
  ui,
  server,
  page,
}) => {
  await server.admin.put('/tools/export', createHttpTool());
  const form = { signedIn: false, scopes: '', match: 'all', matches: [] };
  const matches = [{ source: 'claim', name: 'seats', op: 'eq', value: '5' }];
  const json = JSON.stringify({ claim: 'seats', op: 'eq', value: 5 }, null, 2);
  const draft = JSON.stringify({
    rule: { from: { json: '', form }, to: { form: { ...form, matches }, json } },
  });
  const storeDraft = () =>
    page.evaluate(
      ([key, value]) => sessionStorage.setItem(key, value),
      [`syncanix-draft:${RULE_PATH}`, draft],
    );

  await ui.goto(RULE_PATH);
  await expect(ui.getField('Scopes')).toBeVisible();
  await storeDraft();
  await page.reload();
  await expect(ui.getField('Value of match 1')).toHaveValue('5');
  await expect(page.getByText('changed this while you were editing')).toBeHidden();

  await ui.getButton('Discard').click();
  await storeDraft();
  await expireSession(page);
  await submitSignIn(ui, 'owner@example.com');
  await expect(ui.getField('Scopes')).toBeVisible();
  await expect(ui.getField('Value of match 1')).toBeHidden();
});

test('allowing an origin is merged into the member’s own draft, with no conflict', async ({
  ui,
  server,
  page,
}) => {
  await server.admin.patch('/settings', { allowedOrigins: ['https://a.example.com'] });
  await createVisitor(server.url, { origin: 'https://shop.example.com' }).request('decide');
  await ui.goto('/settings/network');
  await ui.getField('Allowed origins').fill('https://a.example.com\nhttps://b.example.com');
  await ui.getButton('Allow https://shop.example.com').click();
  await expect(ui.getField('Allowed origins')).toHaveValue(/shop\.example\.com/);
  await expect(page.getByText('changed this while you were editing')).toBeHidden();
  await ui.getButton('Save').click();
  await expect(ui.toast).toHaveText('Saved.');
  expect((await server.admin.get('/settings')).allowedOrigins).toEqual(
    ['shop', 'a', 'b'].map((name) => `https://${name}.example.com`),
  );
});
