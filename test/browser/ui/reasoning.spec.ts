import { expect, test } from '../../support/browser.ts';

test('reasoning that a chat template opened is withdrawn at its closing tag, while the reply still streams', async ({
  page,
  chat,
  model,
  site,
}) => {
  const reasoningShown = Promise.withResolvers<void>();
  const answerShown = Promise.withResolvers<void>();
  async function* streamContent() {
    yield 'They seem to want a mug.';
    await reasoningShown.promise;
    yield* ['</th', 'ink>\n\nWe have mugs.'];
    await answerShown.promise;
    yield ' Which colour?';
  }
  model.enqueueReplies({ text: streamContent() });
  await page.goto(site.servePage());
  await chat.open();
  await chat.say('Hi');
  await expect(chat.log).toContainText('They seem');
  reasoningShown.resolve();
  await expect(chat.log).toContainText('We have mugs.');
  await expect(chat.log).not.toContainText('They seem');
  answerShown.resolve();
  await expect(chat.log).toContainText('We have mugs. Which colour?');
});
