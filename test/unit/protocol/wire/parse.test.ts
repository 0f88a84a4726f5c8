import { expect, test } from 'vitest';
import { parseReply, parseServerEvent } from '../../../../protocol/wire/parse.ts';

const message = { type: 'message', id: 'm', seq: 1, role: 'assistant', text: 'Hello' };
const call = {
  type: 'call',
  id: 'c',
  seq: 2,
  tool: 'get_order',
  title: 'Get order',
  description: '',
  runsOn: 'browser',
  permission: 'read',
  args: {},
  state: 'ready',
  ask: false,
  editable: false,
  tab: 't',
  via: 'model',
};
const setup = {
  type: 'setup',
  assistant: { name: '', greeting: '', suggestions: [], ai: true, webMcp: false },
  policy: { killSwitch: false, paused: false, abilities: [] },
};
const createSync = (...items: unknown[]) => ({ type: 'sync', rev: 7, busy: false, items });

test.each([
  ['an unknown item type', { type: 'chart', id: 'x', seq: 3 }, 'unknown'],
  ['an unknown call state', { ...call, id: 'x', state: 'scheduled' }, 'unknown'],
  ['an unknown notice code', { type: 'notice', id: 'x', seq: 3, code: 'handed_off' }, 'unknown'],
  ['a mistyped field', { ...message, id: 'x', text: 7 }, 'invalid'],
  ['a non-object item', null, 'invalid'],
])('%s is dropped from a sync event and from history, and the other items are kept', (_, item, problem) => {
  expect(parseServerEvent(createSync(message, item, call))).toEqual({
    value: createSync(message, call),
    problems: [problem],
  });
  expect(parseReply('history', { items: [item, message], more: 0 })).toEqual({
    value: { items: [message], more: 0 },
    problems: [problem],
  });
});

test('an unreadable MCP call is dropped from a setup event', () => {
  expect(parseServerEvent({ ...setup, mcpCalls: [{ ...call, state: 'scheduled' }, call] })).toEqual({
    value: { ...setup, mcpCalls: [call] },
    problems: ['unknown'],
  });
});

test('unknown fields are ignored without a problem', () => {
  expect(parseServerEvent({ ...createSync({ ...message, rating: 1 }), cursor: 'a' })).toEqual({
    value: createSync(message),
    problems: [],
  });
});

test.each([
  [{ type: 'typing' }, 'unknown'],
  [{ ...createSync(message), rev: 'seven' }, 'invalid'],
  [{ ...createSync(), items: {} }, 'invalid'],
  [{ ...setup, mcpCalls: [message] }, 'invalid'],
  [undefined, 'invalid'],
])('the event %j is dropped whole as %s', (event, problem) => {
  expect(parseServerEvent(event)).toEqual({ problems: [problem] });
});
