import { expect, test } from 'vitest';
import { createTextMessage, normalizeRoleOrder } from '../../../../../server/assistant/prompt/role-order.ts';
import { createMemoryConversation } from './memory-conversation.ts';

function startConversation() {
  const conversation = createMemoryConversation();
  conversation.send('Hi');
  return conversation;
}

test('a reply with only reasoning and blank text is omitted', () => {
  const conversation = startConversation();
  conversation.request([
    { type: 'reasoning', text: 'First' },
    { type: 'text', text: ' ' },
  ]);
  conversation.send('Hello?');
  expect(conversation.request().texts.slice(1)).toEqual(['[No reply]', 'Hello?']);
});

test('malformed arguments are replayed as an empty object, with an error result', () => {
  const conversation = startConversation();
  const inlineResult = { isSuccess: false, text: 'Not run.' };
  conversation.request([{ type: 'tool', id: 'a', name: 'order', input: '[7]', inlineResult }]);
  expect(conversation.request().messages.slice(1)).toEqual([
    { role: 'assistant', content: [{ type: 'tool-call', toolCallId: 'a', toolName: 'order', input: {} }] },
    {
      role: 'tool',
      content: [expect.objectContaining({ output: { type: 'error-text', value: 'Not run.' } })],
    },
  ]);
});

test('a truncation notice asks for the rest, unless a visitor message follows it', () => {
  const conversation = startConversation();
  conversation.request('Once');
  conversation.append({ type: 'notice', code: 'truncated' });
  const continued = conversation.request(' upon').texts;
  expect(continued.slice(1)).toEqual(['Once', expect.stringContaining('Continue it')]);
  conversation.append({ type: 'notice', code: 'truncated' });
  conversation.send('Stop');
  expect(conversation.request().texts).toEqual([...continued, ' upon', 'Stop']);
});

test('a retry leaves out the interrupted reply for good, and asks again if the page changed', () => {
  const conversation = startConversation();
  const { texts } = conversation.request('Hel');
  conversation.append({ type: 'notice', code: 'model_failed' });
  expect(conversation.request('He').texts).toEqual(texts);
  conversation.append({ type: 'notice', code: 'stopped' });
  conversation.state.pageState = { ...conversation.state.pageState, url: '/next' };
  expect(conversation.request().texts).toEqual([
    ...texts,
    '[No reply]',
    expect.stringMatching(/"\/next"[^]*Answer their latest request/),
  ]);
});

test('a retry after an overflow keeps the reply before it, which was not interrupted', () => {
  const conversation = startConversation();
  function failWithOverflow(): void {
    conversation.append({ type: 'assistant', parts: [] });
    conversation.append({ type: 'notice', code: 'model_failed' });
  }
  conversation.request([conversation.addCall('a', { state: 'awaiting_staff' })]);
  conversation.request('Waiting.');
  conversation.endCall('a', { state: 'succeeded' });
  failWithOverflow();
  const { texts } = conversation.request('It is');
  expect(texts.slice(-2)).toEqual(['Waiting.', expect.stringContaining('is now: succeeded')]);
  expect(texts.at(-1)).not.toContain('Answer their latest request');

  conversation.append({ type: 'notice', code: 'truncated' });
  failWithOverflow();
  expect(conversation.request().texts).toEqual([...texts, 'It is', expect.stringContaining('Continue it')]);
});

test('a waiting result stays as it was sent, and each later change of the call is reported once', () => {
  const conversation = startConversation();
  conversation.request([conversation.addCall('a', { state: 'awaiting_staff' })]);
  const { texts } = conversation.request();
  const sendMessage = () => {
    conversation.send('Well?');
    const request = conversation.request();
    expect(request.texts.slice(0, 3)).toEqual(texts);
    return request.texts.at(-1);
  };
  conversation.updateCall('a', { holdReason: 'paused' });
  expect(sendMessage()).toMatch(/on hold[^]*Well\?$/);
  expect(sendMessage()).toBe('Well?');
  conversation.endCall('a', { state: 'unknown', holdReason: undefined });
  const unknownUpdate = sendMessage();
  conversation.endCall('a', { state: 'succeeded', result: '{"id":7}' });
  expect(sendMessage()).toMatch(/is now: succeeded.*\n\{"id":7\}\n/);
  conversation.send('Thanks');
  expect(conversation.request().texts).toContain(unknownUpdate);
});

test('a history from an earlier release is extended like any other', () => {
  const conversation = startConversation();
  conversation.append({ type: 'assistant', parts: [conversation.addCall('a', { state: 'awaiting_staff' })] });
  conversation.append({ type: 'assistant', parts: [{ type: 'text', text: 'Waiting.' }] });
  conversation.send('Well?');
  const { texts } = conversation.request();
  expect(texts).toEqual([
    'Hi',
    '',
    expect.stringMatching(/^Not run yet/),
    'Waiting.',
    expect.stringMatching(/^<page_state>/),
  ]);
  conversation.endCall('a', { state: 'succeeded' });
  expect(conversation.request().texts.slice(0, -2)).toEqual(texts);
});

test.each([
  ['user user', 'user assistant user'],
  ['user assistant tool user', 'user assistant tool assistant user'],
  ['assistant assistant', 'user assistant user assistant user'],
  ['user assistant tool assistant tool', 'user assistant tool assistant tool'],
])('the roles "%s" are sent as "%s"', (roles, expectedRoles) => {
  const messages = roles.split(' ').map((role) => createTextMessage(role as 'user', 'Text'));
  expect(
    normalizeRoleOrder(messages)
      .map(({ role }) => role)
      .join(' '),
  ).toBe(expectedRoles);
});
