import { expect, test } from '../../support/browser.ts';
import { createToolCallReply, writeChunk, type ScriptedReply } from '../../support/model.ts';
import { ABILITIES_SCRIPT, getHandlerRuns } from '../runtime/pages.ts';

const finishWith =
  (finishReason: string, delta: object): ScriptedReply =>
  (_, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    writeChunk(response, delta);
    writeChunk(response, {}, finishReason);
    response.end('data: [DONE]\n\n');
  };

test.beforeEach(async ({ page, site, chat }) => {
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
});

test('a truncated reply offers Continue', async ({ chat, model }) => {
  model.enqueueReplies(finishWith('length', { content: 'The first half' }), 'and the rest.');
  await chat.say('Explain');
  await expect(chat.log).toContainText('The reply was cut off at its length limit.');
  await chat.log.getByRole('button', { name: 'Continue' }).click();
  await expect(chat.log).toContainText(/The first half.*and the rest\./);
  await expect(chat.log.getByRole('button', { name: 'Continue' })).toBeHidden();
});

test('a truncated call does not run, and offers Try again', async ({ page, chat, model }) => {
  const toolCall = { index: 0, id: 'call', type: 'function', function: { name: 'count', arguments: '' } };
  model.enqueueReplies(
    finishWith('length', { tool_calls: [toolCall] }),
    createToolCallReply('count'),
    'Counted.',
  );
  await chat.say('Count');
  await expect(chat.log).toContainText('The reply was cut off, so nothing was done.');
  expect(await getHandlerRuns(page)).toEqual([]);
  await chat.log.getByRole('button', { name: 'Try again' }).click();
  await expect(chat.log).toContainText('Counted.');
  expect(await getHandlerRuns(page)).toEqual(['count']);
});

test('a content-filter refusal shows its notice, with no retry', async ({ chat, model }) => {
  model.enqueueReplies(finishWith('content_filter', { content: '' }));
  await chat.say('Explain');
  await expect(chat.log).toContainText('The assistant declined to answer that.');
  await expect(chat.log.getByRole('button')).toHaveCount(0);
});

test('once the token budget is spent, a notice is shown and commands still work', async ({
  page,
  chat,
  server,
}) => {
  await chat.say('Hello');
  await expect(chat.log).toContainText('Done.');
  await server.admin.patch('/settings', { limits: { tokensPerDay: 1 } });
  await chat.say('add a note');
  await expect(chat.log).toContainText('The assistant has reached its limit for today.');
  await expect(page.getByText('Command mode: no AI is in use')).toBeVisible();
  await expect(chat.log.getByRole('button', { name: 'Try again' })).toBeHidden();
  await chat.log.getByLabel('Text').fill('milk');
  await chat.log.getByRole('button', { name: 'Continue' }).click();
  await chat.confirm();
  await expect.poll(() => getHandlerRuns(page)).toEqual(['milk']);
});
