import { expect, createManualReply, test } from './fixture.ts';

const createLines = (from, count) =>
  Array.from({ length: count }, (_, index) => `Line ${from + index}.\n\n`).join('');

test('scrolling follows the reply until the visitor scrolls up', async ({ page, chat, model }) => {
  const reply = createManualReply();
  model.enqueueReplies({ text: reply.text });
  await chat.open();
  await chat.say('Tell me a lot');
  reply.write(createLines(1, 100));
  await expect(chat.log.getByText('Line 100.')).toBeInViewport();

  await chat.log.hover();
  await page.mouse.wheel(0, -600);
  await expect(chat.log.getByText('Line 70.')).toBeInViewport();
  reply.write(createLines(101, 100));
  await expect(chat.log).toContainText('Line 200.');
  await expect(chat.log.getByText('Line 70.')).toBeInViewport();

  await chat.getButton('Go to the latest message').click();
  reply.write(createLines(201, 100));
  await expect(chat.log.getByText('Line 300.')).toBeInViewport();
  await chat.getButton('Stop').click();
  await expect(chat.getButton('Try again')).toBeInViewport();
  reply.end();
});

test('scrolling still follows when the transcript gains height and content in one frame', async ({
  chat,
  model,
}) => {
  model.enqueueReplies(createLines(1, 60));
  await chat.open();
  await chat.say('Tell me a lot');
  await expect(chat.getButton('Copy')).toBeInViewport();
  // Simulates a dialog that closes in the frame in which the next message arrives.
  await chat.log.evaluate((log) => {
    log.closest('dialog').querySelector('[part=header]').hidden = true;
    log.getBoundingClientRect();
    log.firstElementChild.style.paddingBottom = '300px';
  });
  await expect
    .poll(() => chat.log.evaluate((log) => log.scrollHeight - log.scrollTop - log.clientHeight))
    .toBeLessThan(2);
});

test('earlier messages are inserted without moving the visible content', async ({ page, chat }) => {
  await chat.open();
  for (let turn = 1; turn <= 12; turn++) {
    await chat.say(`Question ${turn}.`);
    await expect(chat.getButton('Copy')).toHaveCount(turn);
  }
  await expect(chat.log).toContainText('Question 1.');
  await page.reload();
  await expect(chat.getButton('Copy')).toHaveCount(6);
  await expect(chat.getButton('Copy').last()).toBeInViewport();
  await chat.log.press('Home');
  await expect.poll(() => chat.log.evaluate((log) => log.scrollTop)).toBe(0);
  const getTop = async () => Math.round((await chat.log.getByText('Question 7.').boundingBox()).y);
  const initialTop = await getTop();
  await chat.getButton('Earlier messages').click();
  await expect(chat.getButton('Copy')).toHaveCount(12);
  await expect.poll(async () => Math.abs((await getTop()) - initialTop)).toBeLessThan(2);
});

test('a streamed reply is announced once, when it is complete', async ({ page, chat, model }) => {
  await page.addInitScript(() => {
    const announcements: string[] = [];
    Object.assign(window, { announcements });
    Element.prototype.ariaNotify = (text) => announcements.push(text);
  });
  const reply = createManualReply();
  model.enqueueReplies({ text: reply.text });
  await chat.open();
  await chat.say('Hello');
  reply.write('Two **blue** ');
  await expect(chat.log).toContainText('Two blue');
  reply.write('mugs.');
  reply.end();
  await expect(chat.getButton('Copy')).toBeVisible();
  expect(await page.evaluate('announcements')).toEqual(['Two blue mugs.']);
  await page.reload();
  await expect(chat.getButton('Copy')).toBeVisible();
  expect(await page.evaluate('announcements')).toEqual([]);
});

test('copying works without the clipboard API, as on plain http', async ({ page, chat, model }) => {
  await page.addInitScript(() => delete Navigator.prototype.clipboard);
  model.enqueueReplies('```\nnpm test\n```');
  await chat.open();
  await chat.say('How?');
  await expect(chat.getButton('Copy')).toBeVisible();
  await chat.getButton('Copy code').click();
  await chat.input.press('ControlOrMeta+v');
  await expect(chat.input).toHaveValue('npm test');
});

test('an earlier conversation can be opened again', async ({ chat }) => {
  await chat.open();
  await chat.say('About mugs');
  await expect(chat.log).toContainText('Done.');
  await chat.getButton('New conversation').click();
  await expect(chat.log).not.toContainText('About mugs');
  await chat.getButton('Earlier conversations').click();
  await chat.panel.getByRole('button', { name: /About mugs/ }).click();
  await expect(chat.log).toContainText('About mugsDone.');
  await expect(chat.input).toBeFocused();
});

test('messages are shown as plain text while the chunk for the rows can’t be imported', async ({
  page,
  chat,
  model,
}) => {
  model.enqueueReplies('Hello **there**.', 'Welcome back.');
  await page.route('**/assets/item-list-*.js', (route) => route.abort());
  await chat.open();
  await chat.say('Hi');
  await expect(chat.log).toContainText('HiHello **there**.This could not be loaded.');
  await page.unrouteAll();
  await chat.say('Again');
  await expect(chat.log).toContainText('HiHello there.AgainWelcome back.');
});
