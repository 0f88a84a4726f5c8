import { expect } from '../../support/browser.ts';
import { startDemo } from '../../support/demo.ts';
import { listPrefixBreaks } from '../../support/model/prefix.ts';
import { startShopModel } from '../../support/shop-model.ts';
import { createShopDriver } from '../../support/shop-driver.ts';
import { test } from './fixtures.ts';
import { expectModelResult, runHistoryStory } from './history-story.ts';
import { expectCommandResult, runStory } from './story.ts';

test('the end-to-end scenario passes in command mode', async ({ page, demo }) => {
  await runStory(page, demo, (text) => expectCommandResult(page, text));
  await expect(page.getByText('no AI is in use')).toBeVisible();
});

for (const [provider, nextProvider] of [
  ['anthropic', 'openai'],
  ['openai', 'google'],
  ['google', 'deepseek'],
  ['deepseek', 'anthropic'],
] as const)
  test(`the end-to-end scenario passes on ${provider}, and continues on ${nextProvider}`, async ({
    page,
    closeAfterTest,
  }) => {
    test.slow();
    const model = closeAfterTest(await startShopModel(provider));
    const nextModel = closeAfterTest(await startShopModel(nextProvider));
    const demo = closeAfterTest(await startDemo({ env: model.env }));
    await runStory(
      page,
      demo,
      (text) => expectModelResult(page, text),
      async () => {
        await runHistoryStory(page, demo, model);
        expect(listPrefixBreaks(model.listPrompts())).toEqual([]);
        // Every earlier reply has reasoning. Two requests failed, and the last reply is not yet in a request.
        expect(model.getPrompt().reasoningCount).toBe(model.requests.length - 3);
      },
    );
    expect(model.getToolNames(0)).toContain('add_to_cart');
    expect(model.getToolNames()).not.toContain('add_to_cart');

    await demo.restartServer(nextModel.env);
    await page.reload();
    await createShopDriver(page, demo.shop.url).say('what do you sell');
    await expectModelResult(page, 'Milk jug');
    expect(nextModel.listPrompts().map(({ reasoningCount }) => reasoningCount)).toEqual([0, 1]);

    for (const { requests, rejections } of [model, nextModel]) {
      expect(rejections).toEqual([]);
      expect(JSON.stringify(requests.at(-1))).toContain('At the local depot');
      expect(JSON.stringify(requests)).not.toContain('Example Street');
    }
  });
