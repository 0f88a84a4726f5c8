import { expect, test } from '../../support/browser.ts';
import { listPageStates } from '../../support/user-message.ts';

test.use({ timezoneId: 'Asia/Tokyo' });

test('the model is told the browser’s time zone and the page’s context', async ({
  page,
  site,
  chat,
  model,
}) => {
  await page.goto(site.servePage({ script: 'syncanix.setContext({ cart: 2 })' }));
  await chat.open();
  await chat.say('Is it due on Friday?');
  await expect(chat.log).toContainText('Done.');
  expect(listPageStates(model.getPrompt().messages[0]!.text)).toMatchObject([
    { url: page.url(), timeZone: 'Asia/Tokyo', context: { cart: 2 } },
  ]);
});
