// @vitest-environment happy-dom
import { fireEvent, waitFor } from '@testing-library/preact';
import { describe, expect, test } from 'vitest';
import { MAX_MESSAGE_LENGTH } from '../../../../protocol/limits.ts';
import { createItem, createMessage } from '../../../support/chat-state.ts';
import { mountPanel, typeInto } from './mount.ts';

const assistant = { name: 'Kiln', greeting: 'Welcome in.', suggestions: ['Where is my order?'], ai: true };

describe('the panel', () => {
  test('shows the AI label and the greeting, and sends a clicked suggestion', () => {
    const { chat, screen, clickButton } = mountPanel({ assistant });
    expect(screen.getByRole('dialog').textContent).toMatch(/Kiln.*AI assistant.*Welcome in\./);
    clickButton('Where is my order?');
    expect(chat.send).toHaveBeenCalledWith('Where is my order?');
  });

  test('says that no AI is in use in command mode', () => {
    const { screen } = mountPanel({ assistant: { ...assistant, ai: false } });
    expect(screen.getByRole('dialog').textContent).toContain('no AI is in use');
    expect(screen.queryByText('AI assistant')).toBeNull();
  });

  test('sends on Enter, but not on Shift+Enter or with nothing to send', () => {
    const { chat, screen } = mountPanel();
    const input = screen.getByRole('textbox', { name: 'Message' });
    typeInto(input, '  ');
    fireEvent.keyDown(input, { key: 'Enter' });
    typeInto(input, 'Hello');
    fireEvent.keyDown(input, { key: 'Enter', shiftKey: true });
    expect(chat.send).not.toHaveBeenCalled();
    fireEvent.keyDown(input, { key: 'Enter' });
    expect(chat.send.mock.calls).toEqual([['Hello']]);
    expect(input.value).toBe('');
  });

  test('keeps a draft over MAX_MESSAGE_LENGTH, and shows an error', () => {
    const { chat, screen, clickButton } = mountPanel({ draft: 'x'.repeat(MAX_MESSAGE_LENGTH + 1) });
    clickButton('Send');
    expect(screen.getByRole('alert').textContent).toContain('too long');
    expect(chat.send).not.toHaveBeenCalled();
    expect(chat.draft.value).toHaveLength(MAX_MESSAGE_LENGTH + 1);
  });

  test('stops a reply, and offers a retry only on the last notice', async () => {
    const { chat, setState, screen, clickButton } = mountPanel({ busy: true });
    clickButton('Stop');
    expect(chat.stop).toHaveBeenCalledOnce();
    await setState({
      busy: false,
      items: [createItem('notice', { code: 'model_failed' }), createItem('notice', { code: 'stopped' })],
    });
    expect(await screen.findAllByRole('button', { name: 'Try again' })).toHaveLength(1);
    clickButton('Try again');
    expect(chat.retry).toHaveBeenCalledOnce();
  });

  test.each([
    ['offline', 'No connection'],
    ['rate_limited', 'Too many messages'],
    ['constructor', 'Something went wrong'],
  ])('shows the visitor’s text for the error code %s, not the server’s message', (code, text) => {
    const { screen } = mountPanel({ problem: { code, message: 'For the owner' } });
    expect(screen.getByRole('alert').textContent).toContain(text);
    expect(screen.queryByText(/For the owner/)).toBeNull();
  });

  test('lists earlier conversations, also on a retry after a failure', async () => {
    const { chat, screen, clickButton } = mountPanel();
    chat.listConversations.mockRejectedValueOnce(new Error('offline'));
    chat.listConversations.mockResolvedValue([{ id: 'old', title: 'Blue mugs', at: 0 }]);
    clickButton('Earlier conversations');
    fireEvent.click(await screen.findByRole('button', { name: 'Try again' }));
    fireEvent.click(await screen.findByRole('button', { name: /Blue mugs/ }));
    clickButton('New conversation');
    expect(chat.switchConversation.mock.calls).toEqual([['old'], []]);
  });

  test('removes its nodes and style sheets on unmount', () => {
    const { root, unmount } = mountPanel();
    unmount();
    expect([root.childNodes.length, root.adoptedStyleSheets.length]).toEqual([0, 0]);
  });
});

describe('the transcript', () => {
  test('keeps a streamed reply’s nodes when it finishes, and announces it once', async () => {
    const reply = createMessage('assistant', 'First **line**.\n\nSecond line.');
    const { setState, root, screen } = mountPanel({
      busy: true,
      streaming: { ...reply, text: 'First **line**.\n\nSec' },
    });
    const bold = await screen.findByText('line');
    const region = root.querySelector('[aria-live=polite]');
    expect(region.textContent).toBe('');
    await setState({ items: [reply], streaming: undefined, busy: false });
    expect(screen.getByText('line')).toBe(bold);
    expect(screen.getByRole('log').textContent).toBe('First line.Second line.');
    expect(region.textContent).toBe('First line. Second line.');
  });

  test('shows the finished text if it differs from the streamed text', async () => {
    const reply = createMessage('assistant', 'Right.');
    const { setState, screen } = mountPanel({ streaming: { ...reply, text: 'Wrong.\n' } });
    await screen.findByText('Wrong.');
    await setState({ items: [reply], streaming: undefined });
    expect(screen.getByRole('log').textContent).toBe('Right.');
  });

  test('replaces streamed text that is retracted while the reply keeps its id', async () => {
    const reply = createMessage('assistant', 'They seem to want a mug.');
    const { setState, screen } = mountPanel({ streaming: reply });
    await screen.findByText(reply.text);
    await setState({ streaming: { ...reply, text: 'We have mugs.' } });
    expect(screen.getByRole('log').textContent).toBe('We have mugs.');
  });

  test('announces a reply that was not streamed, and no history', async () => {
    const { setState, root, screen } = mountPanel();
    const history = [
      createMessage('visitor', 'Hi'),
      createMessage('assistant', 'Old.'),
      createMessage('visitor', 'Again'),
    ];
    await setState({ items: history });
    await screen.findByText('Old.');
    const region = root.querySelector('[aria-live=polite]');
    expect(region.textContent).toBe('');
    await setState({ items: [...history, createMessage('assistant', 'New.')] });
    expect(region.textContent).toBe('New.');
  });

  test('copies a reply as Markdown, and a code block as code', async () => {
    const text = 'Run:\n```sh\nnpm test\n```';
    const { screen, clickButton } = mountPanel({ items: [createMessage('assistant', text)] });
    fireEvent.click(await screen.findByRole('button', { name: 'Copy code' }));
    expect(await navigator.clipboard.readText()).toBe('npm test');
    clickButton('Copy');
    expect(await navigator.clipboard.readText()).toBe(text);
  });

  test('opens a long conversation at its end, and reaches every earlier message', async () => {
    const allMessages = Array.from({ length: 100 }, (_, index) =>
      createMessage('visitor', `Message ${index}`),
    );
    const { chat, setState, screen, clickButton } = mountPanel({
      items: allMessages.slice(50),
      hasEarlier: true,
    });
    await screen.findByText('Earlier messages', {}, { timeout: 10_000 });
    chat.loadEarlier.mockImplementation(() => setState({ items: allMessages, hasEarlier: false }));
    const getMessageCount = () => screen.getAllByText(/^Message \d/).length;
    expect(getMessageCount()).toBe(12);
    for (const expected of [42, 50, 80, 100]) {
      clickButton('Earlier messages');
      await waitFor(() => expect(getMessageCount()).toBe(expected));
    }
    expect(chat.loadEarlier).toHaveBeenCalledOnce();
    expect(screen.queryByText('Earlier messages')).toBeNull();
  });
});

describe('languages', () => {
  test.each([
    ['es-MX', 'Mensaje', 'ltr'],
    ['fr', 'Message', 'ltr'],
    ['DE_at', 'Nachricht', 'ltr'],
    ['lt', 'Žinutė', 'ltr'],
    ['he-IL', 'הודעה', 'rtl'],
    ['ar', 'الرسالة', 'rtl'],
  ])('%s is loaded on demand', async (locale, name, dir) => {
    const { screen } = mountPanel({ locale });
    await screen.findByRole('textbox', { name });
    expect(screen.getByRole('dialog').getAttribute('dir')).toBe(dir);
  });

  test('an unsupported language falls back to English until the site overrides the texts', async () => {
    const { setState, screen } = mountPanel({ locale: 'fa' });
    const getLanguageAttributes = () =>
      ['lang', 'dir'].map((name) => screen.getByRole('dialog').getAttribute(name));
    expect(getLanguageAttributes()).toEqual(['en', 'ltr']);
    await setState({ texts: { message: 'پیام' } });
    screen.getByRole('textbox', { name: 'پیام' });
    expect(getLanguageAttributes()).toEqual(['fa', 'rtl']);
  });
});
