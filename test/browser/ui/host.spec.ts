import { createToolCallReply } from '../../support/model.ts';
import { expect, PHONE, test } from './fixture.ts';

const getDirection = (locator) => locator.evaluate((node) => getComputedStyle(node).direction);

test('Enter does not send during IME composition, in Chrome’s or Safari’s event order', async ({
  page,
  chat,
  model,
}) => {
  await chat.open();
  const cdp = await page.context().newCDPSession(page);
  const pressEnter = (windowsVirtualKeyCode) =>
    cdp.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode });
  await cdp.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 });
  await pressEnter(13);
  await cdp.send('Input.insertText', { text: '日本' });
  await pressEnter(229);
  await expect(chat.input).toHaveValue('日本');
  await page.keyboard.press('Enter');
  await expect(chat.log).toContainText('Done.');
  expect(model.requests.map(({ messages }) => JSON.stringify(messages.at(-1)))).toEqual([
    expect.stringContaining('日本'),
  ]);
});

test('the host’s key handlers neither receive nor cancel the widget’s key events', async ({ page, chat }) => {
  await chat.open('greedy-keys');
  await page.evaluate(() => {
    for (const type of ['keydown', 'input'])
      document.addEventListener(type, () => window.hostile.keys.push(type), true);
  });
  await page.keyboard.type('a/b c?');
  await expect(chat.input).toHaveValue('a/b c?');
  expect((await chat.getPageLog()).keys).toEqual([]);
  await page.getByRole('heading', { level: 1 }).click();
  await page.keyboard.press('x');
  expect((await chat.getPageLog()).keys).toContain('x');
});

test('a Hebrew page mirrors the layout, and each text keeps its own direction', async ({ chat, model }) => {
  model.enqueueReplies(
    'ההזמנה AB-1042 בדרך.\n\nIt ships today!',
    createToolCallReply('add_note', { text: 'AB-1042 (2)' }),
  );
  await chat.open('hebrew');
  expect(await getDirection(chat.panel)).toBe('rtl');
  const [title, close] = await Promise.all(
    [chat.panel.getByRole('heading'), chat.getButton('סגירת העוזר')].map((node) => node.boundingBox()),
  );
  expect(close.x).toBeLessThan(title.x);

  for (const [text, expected] of [
    ['איפה ההזמנה AB-1042?', 'rtl'],
    ['Add a note, please!', 'ltr'],
  ]) {
    await chat.input.fill(text);
    expect(await getDirection(chat.input)).toBe(expected);
    await chat.input.press('Enter');
    expect(await getDirection(chat.log.getByText(text))).toBe(expected);
    await expect(chat.log).toContainText('It ships today!');
  }
  expect(await getDirection(chat.log.getByText('בדרך'))).toBe('rtl');
  expect(await getDirection(chat.log.getByText('It ships today!'))).toBe('ltr');
  const value = chat.dialogs.getByText('AB-1042 (2)');
  await expect(value).toHaveCSS('unicode-bidi', 'isolate');
  expect(await getDirection(value)).toBe('ltr');
});

test('the host’s !important styles don’t affect the widget, nor the widget’s styles the host', async ({
  page,
  chat,
  model,
}) => {
  const getComputedStyles = (nodes) =>
    nodes.map((node) => {
      const style = getComputedStyle(node);
      return [...style].map((name) => `${name}:${style.getPropertyValue(name)}`);
    });
  async function captureWidgetStyles(name) {
    model.enqueueReplies({
      text: '**Bold** and `code`\n- item',
      calls: [{ name: 'add_note', args: { text: 'A' } }],
    });
    await chat.visit(name);
    const host = page.locator('html, body, main, main :is(h1, div, button)');
    await page.locator('[part=launcher]').waitFor();
    const hostStyles = await host.evaluateAll(getComputedStyles);
    await page.evaluate(() => window.syncanix.send('Hello'));
    await expect(chat.getButton('Confirm')).toBeEnabled();
    await expect(chat.getButton('Copy')).toBeVisible();
    expect(await host.evaluateAll(getComputedStyles)).toEqual(hostStyles);
    const widgetStyles = await chat.panel.locator(':scope, *').evaluateAll(getComputedStyles);
    await page.evaluate(() => window.syncanix.reset());
    await expect(chat.dialogs).toHaveCount(0);
    await chat.getButton('Close assistant').click();
    return widgetStyles;
  }
  expect(await captureWidgetStyles('loud-css')).toEqual(await captureWidgetStyles('plain'));
});

test('the panel applies each corner position, custom properties and ::part styles', async ({
  page,
  chat,
}) => {
  await chat.open();
  await page.addStyleTag({
    content: `:root { --syncanix-accent: #0f766e; --syncanix-width: 440px; --syncanix-height: 500px }
      syncanix-widget::part(header) { border-bottom: none }`,
  });
  await chat.input.fill('Hi');
  await expect(chat.getButton('Send')).toHaveCSS('background-color', 'rgb(15, 118, 110)');
  await expect(chat.panel.locator('[part=header]')).toHaveCSS('border-bottom-width', '0px');
  const corners = {
    'top-left': [20, 20],
    'top-right': [820, 20],
    'bottom-left': [20, 200],
    'bottom-right': [820, 200],
  };
  for (const [corner, [x, y]] of Object.entries(corners)) {
    await page.evaluate((corner) => window.syncanix.setPosition(corner), corner);
    await expect.poll(() => chat.panel.boundingBox()).toEqual({ x, y, width: 440, height: 500 });
  }
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect(chat.panel).toHaveCSS('background-color', 'rgb(24, 24, 28)');
});

test('Markdown and forms cause no violation of a strict CSP', async ({ page, chat, model }) => {
  const requests = [];
  page.on('request', (request) => request.resourceType() === 'image' && requests.push(request.url()));
  const text = `![Pixel](/pixel.png)\n\n| A |\n|-|\n${'| 1 |\n'.repeat(50)}\n\`\`\`\ncode\n\`\`\``;
  model.enqueueReplies({ text, calls: [{ name: 'add_note', args: { text: 'A' } }] });
  await chat.open('csp-hosts');
  await chat.say('Hello');
  await chat.getButton('Edit').click();
  await expect(chat.dialogs.getByLabel('Text')).toHaveCSS('font-size', '16px');
  await expect(chat.log.locator('a')).toHaveText('Pixel');
  expect((await chat.getPageLog()).violations).toEqual([]);
  expect(requests.filter((url) => url.includes('pixel'))).toEqual([]);
});

test.describe('on a phone', () => {
  test.use(PHONE);

  test('the panel fills the screen and follows the visual viewport', async ({ page, chat, model }) => {
    model.enqueueReplies(`${'A line.\n\n'.repeat(30)}The newest line.`);
    await chat.open();
    expect(await chat.panel.boundingBox()).toEqual({ x: 0, y: 0, ...PHONE.viewport });
    await chat.input.tap();
    // Simulates the iOS keyboard: the layout viewport is unchanged, and the visual viewport shrinks and moves.
    await page.evaluate(() => {
      Object.defineProperties(visualViewport, { height: { value: 330 }, offsetTop: { value: 120 } });
      visualViewport.dispatchEvent(new Event('resize'));
    });
    await chat.input.fill('Hello');
    await chat.getButton('Send').tap();
    const lastLine = chat.log.getByText('The newest line.');
    await expect(lastLine).toBeInViewport({ ratio: 1 });
    await expect(chat.input).toBeFocused();
    await expect(chat.input).toHaveCSS('font-size', '16px');
    for (const node of [lastLine, chat.input]) {
      const { y, height } = await node.boundingBox();
      expect(y).toBeGreaterThan(120);
      expect(y + height).toBeLessThan(450);
    }
    await expect(page.locator('meta[name=viewport]')).toHaveAttribute(
      'content',
      'width=device-width, initial-scale=1',
    );

    await chat.getButton('Close assistant').tap();
    await page.getByRole('link', { name: 'All hostile pages' }).tap();
    await expect(page).toHaveURL(/hostile\/$/);
  });
});
