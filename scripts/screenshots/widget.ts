import { expect } from '@playwright/test';
import { startDemo } from '../../test/support/demo.ts';
import { createToolCallReply, startModel } from '../../test/support/model.ts';
import { createShopDriver } from '../../test/support/shop-driver.ts';
import type { ScreenshotScript } from '../screenshots.ts';

/** The shop with a reply and a confirmation. The model's words are scripted; the calls are real. */
export default (async (page, takeScreenshot) => {
  const model = await startModel();
  const demo = await startDemo({ env: model.env });
  try {
    model.enqueueReplies(createToolCallReply('warehouse_check_stock', { product: 'Blue mug' }), {
      text: 'Yes, there are **24** in stock. I’ll put two in your cart.',
      ...createToolCallReply('add_to_cart', { product: 'Blue mug', quantity: 2 }),
    });
    const shop = createShopDriver(page, demo.shop.url);
    await page.goto(demo.shop.url);
    await shop.open();
    await shop.say('Do you have the blue mug? I’d like two.');
    await expect(shop.getButton('Confirm')).toBeEnabled();
    await page.mouse.move(0, 0);
    await takeScreenshot();
  } finally {
    await demo.close();
    await model.close();
  }
}) satisfies ScreenshotScript;
