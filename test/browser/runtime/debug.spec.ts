import { AxeBuilder } from '@axe-core/playwright';
import { expect, test } from '../../support/browser.ts';
import { ABILITIES_SCRIPT, getHandlerRuns } from './pages.ts';

test('data-debug explains each ability, and runs one manually through the gate', async ({
  page,
  site,
  chat,
  server,
}) => {
  await server.admin.put('/tools/count', {
    kind: 'ability',
    rule: { context: 'vip', op: 'eq', value: true },
  });
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT, attributes: 'data-debug' }));
  const [countForm, noteForm] = ['count', 'add_note'].map((name) => page.getByRole('form', { name }));
  await expect(countForm).toContainText(/Not offered.*rule compares a value that is missing/);
  await expect(noteForm).toContainText('Offered, the visitor confirms');
  await countForm.getByRole('button', { name: 'Run' }).click();
  await expect(countForm.getByRole('status')).toContainText('denied');

  await page.evaluate('syncanix.setContext({ vip: true })');
  await expect(countForm).toContainText('Offered, runs at once');
  for (const [args, expectedOutput] of [
    ['{text', /JSON/],
    ['{}', /text/],
    ['{"text": "milk"}', /awaiting_visitor/],
  ] as const) {
    await noteForm.getByRole('textbox').fill(args);
    await noteForm.getByRole('button', { name: 'Run' }).click();
    await expect(noteForm.getByRole('status')).toContainText(expectedOutput);
  }
  await chat.confirm();
  await expect(noteForm.getByRole('status')).toContainText('succeeded');
  expect(await getHandlerRuns(page)).toEqual(['milk']);

  await server.admin.patch('/settings', { killSwitch: true });
  await expect(noteForm).toContainText('The kill switch is on.');
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
});
