import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Page } from '@playwright/test';

export async function expectAccessible(page: Page, viewName: string): Promise<void> {
  await expect(page.getByRole('heading', { level: 1, includeHidden: true })).toBeAttached();
  await expect(page.getByRole('progressbar')).toHaveCount(0);
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  expect
    .soft(
      violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html.slice(0, 200)).join(' ')}`),
      viewName,
    )
    .toEqual([]);
  // Horizontal scrolling inside a table or a dialog is a failure too.
  const overflowingTags = await page.$$eval('html, .table, dialog', (elements) =>
    elements.filter((element) => element.scrollWidth > element.clientWidth).map((element) => element.tagName),
  );
  expect.soft(overflowingTags, viewName).toEqual([]);
}
