import { raiseAlert } from '../../../server/platform/outbox/alerts.ts';
import { expect, test } from './fixture.ts';

test('an alert appears live, and stays dismissed after a reload', async ({ ui, server, page }) => {
  await ui.goto('/tools');
  await expect(ui.getSwitch('Kill switch')).toBeVisible();
  await raiseAlert(server.services.store, 'token_budget', 'The tokens are spent.');
  await raiseAlert(server.services.store, 'storage_budget', 'The storage is spent.');
  await expect(page.getByText('The tokens are spent.')).toBeVisible();
  await ui.getButton('Dismiss: Daily token limit').click();
  await expect(page.getByText('The tokens are spent.')).toBeHidden();
  await page.reload();
  await expect(page.getByText('The storage is spent.')).toBeVisible();
  await expect(page.getByText('The tokens are spent.')).toBeHidden();
});

test('Setup reports an untrusted proxy after its banner is dismissed', async ({ ui, server, page }) => {
  await raiseAlert(server.services.store, 'untrusted_proxy', 'Trust the proxy.');
  await ui.goto('/tools');
  await ui.getButton('Dismiss: Untrusted proxy').click();
  await expect(page.getByText('Trust the proxy.')).toBeHidden();
  await ui.getLink('Setup').click();
  await expect(page.getByText('Trust the proxy.')).toBeVisible();
});

test('the pause banner reports held approvals, and Resume clears the restore alert', async ({
  ui,
  server,
  page,
}) => {
  await server.admin.patch('/settings', { paused: true });
  await raiseAlert(server.services.store, 'restored', 'Check the open calls.');
  await ui.goto('/tools');
  await expect(page.getByText('Requests in Approvals are held')).toBeVisible();
  await expect(page.getByText('Check the open calls.')).toBeVisible();
  await ui.getButton('Resume').click();
  await expect(page.getByText('Check the open calls.')).toBeHidden();
});

test('a JWKS URL that was stored with no audience is reported until one is set', async ({
  ui,
  server,
  page,
}) => {
  const identity = { jwksUrl: 'https://auth.example.com/keys', issuer: null, audience: null };
  await server.services.catalog.change('release 0.1.0', (draft) =>
    draft.putSettings({ ...draft.current.settings, identity }),
  );
  await ui.goto('/tools');
  await ui.getLink('Set them under Identity').click();
  await ui.getField('Issuer').fill('https://auth.example.com');
  await ui.getButton('Save').click();
  await expect(ui.getField('Audience')).toHaveAccessibleDescription(
    '“Audience” must be set with a JWKS URL.',
  );
  await ui.getField('Audience').fill('shop');
  await ui.getButton('Save').click();
  await expect(page.getByText('tokens are refused')).toBeHidden();
});
