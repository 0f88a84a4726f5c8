import { expect, test } from './fixture.ts';

const SECRET = 'q7Zt4Xw9Lm2Rb8Vc';
const URL_WITH_KEY = `https://api.example.com/orders?api_key=${SECRET}`;

test('a credential typed into a draft survives navigation, and stays out of storage', async ({
  ui,
  page,
}) => {
  const readStorage = () => page.evaluate(() => JSON.stringify({ ...sessionStorage }));
  await ui.goto('/tools/new');
  await ui.getField('Title').fill('Orders');
  await ui.getField('URL').fill(URL_WITH_KEY);
  await ui.getLink('OpenAPI').click();
  await page.goBack();
  await expect(ui.getField('URL')).toHaveValue(URL_WITH_KEY);
  expect(await readStorage()).toContain('Orders');

  await ui.goto('/openapi/new');
  await page.locator('input[name=url]').fill(URL_WITH_KEY);
  expect(await readStorage()).not.toContain(SECRET);
});
