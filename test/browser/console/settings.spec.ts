import { getSettingSecret } from '../../../server/catalog/secrets/setting-secrets.ts';
import { connectMcp } from '../../support/mcp-client.ts';
import { createVisitor } from '../../support/visitor.ts';
import { PASSWORD } from '../../support/team.ts';
import { expect, createHttpTool, test } from './fixture.ts';

const INPUTS_BY_SECTION = {
  Assistant: {
    Name: 'Help desk',
    Greeting: 'Hello!',
    'Suggested prompts': 'One\n\n Two ',
    Instructions: 'Be brief.',
  },
  'Origins and domains': {
    'Allowed origins': 'https://a.example.com/cart\nhttps://b.example.com',
    'Outbound domains': '*.Example.com, api.example.org',
  },
  Identity: {
    'JWKS URL': 'https://auth.example.com/keys',
    Issuer: 'https://auth.example.com',
    Audience: 'shop',
    'Signing secret': 'sixteen-characters',
  },
  'MCP surface': {
    'Authorization server': 'https://login.example.com',
    'Serve tools over MCP': true,
    'Offer abilities over WebMCP': true,
  },
  Limits: { 'Tokens a day': '5000', 'Messages from a visitor': '7', 'For staff': '90' },
};

test('each section saves its settings', async ({ ui, server, page }) => {
  await ui.goto('/settings');
  for (const [section, fields] of Object.entries(INPUTS_BY_SECTION)) {
    await ui.getLink(section).click();
    for (const [label, value] of Object.entries(fields))
      await (value === true ? ui.getField(label).check() : ui.getField(label).fill(value));
    expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain('sixteen');
    await ui.getButton('Save').click();
    await expect(page.getByText('Unsaved changes')).toBeHidden();
  }
  expect(await server.admin.get('/settings')).toMatchObject({
    assistant: {
      name: 'Help desk',
      greeting: 'Hello!',
      suggestions: ['One', 'Two'],
      instructions: 'Be brief.',
    },
    allowedOrigins: ['https://a.example.com', 'https://b.example.com'],
    outboundDomains: ['*.example.com', 'api.example.org'],
    identity: {
      jwksUrl: 'https://auth.example.com/keys',
      issuer: 'https://auth.example.com',
      audience: 'shop',
    },
    secrets: { signingSecret: 'stored' },
    mcp: { enabled: true, authorizationServer: 'https://login.example.com' },
    webMcp: true,
    limits: { tokensPerDay: 5000, messagesPerVisitorMinute: 7, stepsPerTurn: 12 },
    expiry: { staffMinutes: 90 },
  });

  await ui.getLink('Identity').click();
  await ui.getButton('Remove: Signing secret').click();
  await ui.getButton('Remove').click();
  await expect(ui.getField('Signing secret')).toHaveAttribute('placeholder', 'Not set');
});

test('an invalid value is reported at its field, and a shorter retention needs a confirmation', async ({
  ui,
  server,
}) => {
  await ui.goto('/settings/network');
  await ui.getField('Allowed origins').fill('https://a.example.com\nb.example.com');
  await ui.getButton('Save').click();
  await expect(ui.getField('Allowed origins')).toHaveAccessibleDescription(
    'Entry 2 of “Allowed origins” must be an http or https URL.',
  );

  await ui.getLink('Limits').click();
  await ui.getField('Days to keep conversations and the audit log').fill('30');
  await ui.getButton('Save').click();
  await ui.getButton('Cancel').click();
  expect(await server.admin.get('/settings')).toMatchObject({ allowedOrigins: [], retentionDays: null });
  await ui.getButton('Save').click();
  await ui.getButton('Delete older data').click();
  await expect.poll(async () => (await server.admin.get('/settings')).retentionDays).toBe(30);
});

test('a validation error is a sentence that names the field, and precedes any confirmation', async ({
  ui,
}) => {
  await ui.goto('/settings');
  await ui.getField('Suggested prompts').fill('Hello\n'.repeat(9));
  await ui.getButton('Save').click();
  await expect(ui.getField('Suggested prompts')).toHaveAccessibleDescription(
    '“Suggested prompts” must have at most 8 entries.',
  );

  const label = 'Days to keep conversations and the audit log';
  await ui.getLink('Limits').click();
  await ui.getField(label).fill('-5');
  await ui.getButton('Save').click();
  await expect(ui.getField(label)).toHaveAccessibleDescription(`“${label}” must be at least 1.`);
  await expect(ui.alertDialog).toBeHidden();
});

test('a save that would end a waiting call needs a confirmation, which shows the count', async ({
  ui,
  server,
  site,
}) => {
  await server.admin.patch('/settings', { mcp: { enabled: true, authorizationServer: site.url } });
  const request = { method: 'POST', url: `${site.url}/rename` };
  await server.admin.put('/tools/rename', createHttpTool({ runsOn: 'server', mode: 'visitor', request }));
  const client = await connectMcp(server, { sub: 'ada' });
  const { id } = await client.call('rename');
  await client.close();
  const getCallState = async () => (await server.admin.get(`/calls/${id}`)).state;

  await ui.goto('/settings/mcp');
  await ui.getField('Serve tools over MCP').uncheck();
  await ui.getButton('Save').click();
  await expect(ui.alertDialog).toContainText('End 1 waiting call?');
  await ui.getButton('Cancel').click();
  expect(await getCallState()).toBe('awaiting_visitor');
  await ui.getButton('Save').click();
  await ui.getButton('Save anyway').click();
  await expect.poll(getCallState).toBe('denied');
});

test('a secret that another owner saves meanwhile is a conflict', async ({ ui, server, page }) => {
  const getStoredSecret = () =>
    getSettingSecret(server.services, server.services.catalog.current, 'signingSecret');
  await server.admin.patch('/settings', { signingSecret: 'the-original-secret' });
  await ui.goto('/settings/identity');
  await ui.getField('Signing secret').fill('this-owner’s-secret');
  await server.admin.patch('/settings', { signingSecret: 'the-other-owner’s-secret' });
  await expect(page.getByText('Signing secret is now: a new secret')).toBeVisible();
  await ui.getButton('Save').click();
  await expect(page.getByText('Not saved.')).toBeVisible();
  expect(getStoredSecret()).toBe('the-other-owner’s-secret');

  await ui.getButton('Keep mine').click();
  await ui.getButton('Save').click();
  await expect(ui.toast).toHaveText('Saved.');
  await expect(ui.getField('Signing secret')).toHaveValue('');
  expect(getStoredSecret()).toBe('this-owner’s-secret');
});

test.describe('with no model in the environment', () => {
  test.use({ commandMode: true });

  test('a key is not saved for a host that another owner chose after it was typed', async ({
    ui,
    server,
  }) => {
    const setModelUrl = (url: string) =>
      server.admin.patch('/settings', { model: { name: 'compatible:mock', url } });
    await setModelUrl('http://127.0.0.1:1/v1');
    await ui.goto('/settings/model');
    await ui.getField('API key').fill('key-for-the-first-host');
    await setModelUrl('http://127.0.0.1:2/v1');
    await expect(ui.getField('API key')).toHaveAccessibleDescription(/changed after you typed the API key/);
    await ui.getButton('Save').click();
    await expect(ui.getField('API key')).toBeFocused();
    expect((await server.admin.get('/settings')).secrets.modelKey).toBeNull();

    await ui.getField('API key').fill('key-for-the-third-host');
    await ui.getField('Base URL').fill('http://127.0.0.1:3/v1');
    await ui.getButton('Save').click();
    await expect(ui.toast).toHaveText('Saved.');
    expect(server.services.models.getActiveModel(server.services.catalog.current)?.config).toMatchObject({
      baseURL: 'http://127.0.0.1:3/v1',
      apiKey: 'key-for-the-third-host',
    });
  });
});

test('environment variables override the settings, and a failed connection test shows its error', async ({
  ui,
  model,
  page,
}) => {
  await ui.goto('/settings/model');
  await expect(ui.getField('Provider')).toBeDisabled();
  await expect(ui.getField('Model name')).toHaveValue('mock');
  model.enqueueReplies((_, response) => {
    response.writeHead(401).end('{"error":{"message":"Wrong key"}}');
  });
  await ui.getButton('Test the connection').click();
  await expect(page.getByRole('alert')).toContainText('Wrong key');
  await ui.getLink('Identity').click();
  await expect(ui.getField('Shared secret')).toBeDisabled();
});

test('a fallback model is saved with its own key, and tested', async ({ ui, server, page }) => {
  await ui.goto('/settings/model');
  await ui.getField('Fallback provider').selectOption('compatible');
  await ui.getField('Fallback model name').fill('second');
  await ui.getField('Fallback API key').fill('fallback-key');
  await ui.getField('Fallback base URL').fill('http://127.0.0.1:1/v1');
  await ui.getButton('Save').click();
  await expect(ui.toast).toHaveText('Saved.');
  const { models, catalog } = server.services;
  expect(models.getFallbackModel(catalog.current)?.config.apiKey).toBe('fallback-key');
  expect(models.getActiveModel(catalog.current)?.config.apiKey).toBeUndefined();
  await ui.getButton('Test the fallback').click();
  await expect(page.getByRole('alert')).toContainText(/compatible:second failed.*SYNCANIX_PRIVATE_HOSTS/);
});

test('allowing the first origin keeps the local site that is in use', async ({ ui, server, page }) => {
  for (const origin of ['http://localhost:3000', 'https://shop.example.com'])
    await createVisitor(server.url, { origin }).request('decide');
  await ui.goto('/setup');
  await expect(page.getByText('The widget has connected')).toBeVisible();
  await ui.getButton('Allow https://shop.example.com').click();
  await expect
    .poll(async () => (await server.admin.get('/settings')).allowedOrigins)
    .toEqual(['https://shop.example.com', 'http://localhost:3000']);
});

test('a member changes their password', async ({ ui }) => {
  await ui.goto('/tools');
  await ui.getButton('Change password').click();
  await ui.getField('Current password').fill(PASSWORD);
  await ui.getField('New password').fill('another long password');
  await ui.dialog.getByRole('button', { name: 'Change password' }).click();
  await expect(ui.toast).toHaveText('Your password was changed.');
  await ui.getButton('Sign out').click();
  await ui.getField('Email').fill('owner@example.com');
  await ui.getField('Password').fill('another long password');
  await ui.getButton('Sign in').click();
  await expect(ui.getSwitch('Kill switch')).toBeVisible();
});
