import { expect, createHttpTool, test } from './fixture.ts';

test('the form builds a rule, and View as explains it', async ({ ui, server, page }) => {
  await server.admin.put('/tools/export', createHttpTool());
  await ui.goto('/tools/availability');
  await ui.getLink('Edit rule: export').click();
  await ui.getField('Sign-in required').check();
  await ui.getField('Scopes').pressSequentially('reports admin');
  await ui.getField('The visitor needs').selectOption('any');
  await ui.getButton('Add match').click();
  await ui.getField('Source of match 1').selectOption('context');
  await ui.getField('Name of match 1').fill('seats');
  await ui.getField('Operator of match 1').selectOption('gte');
  await ui.getField('Value of match 1').fill('5');
  await ui.getButton('Save').click();
  await expect(ui.toast).toHaveText('Saved.');
  await expect(page.getByText('Unsaved changes')).toBeHidden();
  expect((await server.admin.get('/tools/export')).rule).toEqual({
    and: [
      { signedIn: true },
      { scopes: ['reports', 'admin'], match: 'any' },
      { context: 'seats', op: 'gte', value: 5 },
    ],
  });

  await ui.getLink('Availability').click();
  await ui.getLink('View as').click();
  const getTable = (name: string) => page.getByRole('table', { name });
  await expect(getTable('Hidden')).toContainText(
    /does not match.*Signed in and has any of the scopes reports, admin/,
  );
  await ui.getField('Sign-in').selectOption('Signed in');
  await ui.getField('Claims').fill('{ "sub": "1", "scope": "admin" }');
  await expect(getTable('Hidden')).toContainText('a value that is missing');
  await ui.getField('Page context').fill('{ "seats": 5 }');
  await expect(getTable('Offered')).toContainText(/Its rule matches this visitor.*Visitor confirms/);
});

test('a rule that the form can’t express is saved unchanged, and JSON errors are located', async ({
  ui,
  server,
  page,
}) => {
  const rule = { or: [{ scopes: ['admin'] }, { not: { claim: 'plan', op: 'eq', value: 'free' } }] };
  const getSavedRule = async () => (await server.admin.get('/tools/export')).rule;
  await server.admin.put('/tools/export', createHttpTool({ rule }));
  await ui.goto('/tools/availability/rule/export');
  await expect(page.getByText('The form can’t express this rule')).toBeVisible();
  await expect(ui.getField('Scopes')).toBeHidden();
  await ui.getButton('Save').click();
  await expect(ui.toast).toHaveText('Saved.');
  expect(await getSavedRule()).toEqual(rule);

  await ui.getField('Rule as JSON').fill('{ "or": [\n{ "claim": "plan", "op": "is", "value": 1 } ] }');
  await expect(page.getByRole('alert')).toContainText(/Line 2: Expected one of eq.*\(at or\.0\.op\)/);
  await expect(page.locator('mark')).toHaveText('"is"');
  await ui.getButton('Save').click();
  await expect(ui.getField('Rule as JSON')).toBeFocused();
  await ui.getButton('Discard').click();
  await expect(page.getByRole('alert')).toBeHidden();

  await ui.goto('/tools/edit/export');
  await ui.getField('Signed-in visitors only').check();
  await ui.getButton('Save').click();
  await expect.poll(getSavedRule).toEqual({ and: [{ signedIn: true }, rule] });
});

test('the form shows each value’s type, and View as rejects claims that are invalid in a token', async ({
  ui,
  server,
  page,
}) => {
  await server.admin.put('/tools/export', createHttpTool());
  await ui.goto('/tools/availability/rule/export');
  await ui.getButton('Add match').click();
  await ui.getField('Name of match 1').fill('sub');
  await ui.getField('Operator of match 1').selectOption('in');
  await ui.getField('Value of match 1').fill('42, 43');
  await expect(ui.getField('Type of match 1')).toHaveValue('text');
  await expect(ui.getField('Type of match 1')).toBeDisabled();
  await ui.getButton('Add match').click();
  await ui.getField('Name of match 2').fill('org');
  await ui.getField('Value of match 2').fill('7');
  await expect(ui.getField('Type of match 2')).toHaveValue('number');
  await ui.getField('Type of match 2').selectOption('boolean');
  await expect(page.getByText('Enter true or false, or choose Text.')).toBeVisible();
  await ui.getField('Type of match 2').selectOption('text');
  await ui.getButton('Save').click();
  await expect(ui.toast).toHaveText('Saved.');
  expect((await server.admin.get('/tools/export')).rule.and).toEqual([
    { claim: 'sub', op: 'in', value: ['42', '43'] },
    { claim: 'org', op: 'eq', value: '7' },
  ]);
  await page.reload();
  await expect(ui.getField('Value of match 2')).toHaveValue('7');
  await expect(ui.getField('Type of match 2')).toHaveValue('text');

  await ui.goto('/tools/availability/view-as');
  await ui.getField('Sign-in').selectOption('Signed in');
  const offeredTable = page.getByRole('table', { name: 'Offered' });
  for (const claims of ['{ "org": "7" }', '{ "sub": 9007199254740993 }']) {
    await ui.getField('Claims').fill('{ "sub": 42, "org": "7" }');
    await expect(offeredTable).toContainText('export');
    await ui.getField('Claims').fill(claims);
    await expect(page.getByRole('alert')).toContainText('"sub" must be text');
    await expect(offeredTable).toBeHidden();
  }
});
