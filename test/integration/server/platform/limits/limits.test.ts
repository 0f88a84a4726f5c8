import { expect, test } from 'vitest';
import * as limits from '../../../../../protocol/limits.ts';
import { createAbility, closeAfterTest, startAssistant } from '../../../../support/assistant.ts';
import { startBackend } from '../../../../support/http.ts';
import { createVisitor, createId } from '../../../../support/visitor.ts';
import { waitUntil } from '../../../../support/wait.ts';

const createTextLongerThan = (length: number) => 'x'.repeat(length + 1);
const createPageBody = (overrides: object) => ({ page: { url: '/', abilities: [], ...overrides } });
const nested = Array.from({ length: limits.MAX_JSON_DEPTH }).reduce((inner) => ({ inner }), {});

test.each([
  [
    'a message',
    { text: createTextLongerThan(limits.MAX_MESSAGE_LENGTH) },
    400,
    `text: Must have at most ${limits.MAX_MESSAGE_LENGTH.toLocaleString('en')} characters`,
  ],
  [
    'a context',
    createPageBody({ context: { a: createTextLongerThan(limits.MAX_CONTEXT_LENGTH) } }),
    400,
    'page.context: Longer than',
  ],
  ['nesting', createPageBody({ context: nested }), 400, 'page.context: Nested more than'],
  [
    'a schema',
    createPageBody({
      abilities: [createAbility('a', { inputSchema: { a: createTextLongerThan(limits.MAX_SCHEMA_LENGTH) } })],
    }),
    400,
    'page.abilities[0].inputSchema: Longer',
  ],
  [
    'an ability count',
    createPageBody({ abilities: Array(limits.MAX_ABILITIES + 1).fill(createAbility('a')) }),
    400,
    'page.abilities: Must have at most',
  ],
  ['a request', { padding: createTextLongerThan(limits.MAX_COMMAND_BYTES) }, 413, 'larger than'],
])('%s past its limit is rejected without a model request', async (_, body, status, cause) => {
  const { model, server } = await startAssistant();
  const reply = await createVisitor(server.url).request('send', { id: createId(), text: 'Hi', ...body });
  expect(reply).toMatchObject({ status, body: { error: { message: expect.stringContaining(cause) } } });
  expect(model.requests).toEqual([]);
});

test('a visitor has at most MAX_WAITING_CALLS waiting calls', async () => {
  const { visit } = await startAssistant();
  const visitor = await visit({ abilities: [createAbility('ask')] });
  for (let count = 0; count < limits.MAX_WAITING_CALLS; count++)
    expect((await visitor.run('ask')).state).toBe('awaiting_visitor');
  visitor.state.conversation = createId();
  expect(await visitor.run('ask')).toMatchObject({ state: 'denied', reason: 'too_many' });
});

/** Sends one message as a new visitor, and returns the status. */
async function sendFrom(url: string, forwardedFor: string) {
  const [token, tab, conversation, id] = [createId(), createId(), createId(), createId()];
  const body = JSON.stringify({ token, tab, conversation, id, text: 'Hi', ...createPageBody({}) });
  return (
    await fetch(`${url}/v1/send`, {
      method: 'POST',
      headers: { origin: 'http://localhost', 'x-forwarded-for': forwardedFor },
      body,
    })
  ).status;
}

test.each([
  ['is ignored by default', '', [200, 429, 429, 429, 429]],
  ['counts from a trusted proxy, by its last hop and by IPv6 network', 'loopback', [200, 200, 429, 200, 429]],
])('X-Forwarded-For %s', async (_, SYNCANIX_TRUSTED_PROXIES, expected) => {
  const { server, admin } = await startAssistant({ env: { SYNCANIX_TRUSTED_PROXIES } });
  await admin.patch('/settings', { limits: { messagesPerAddressMinute: 1 } });
  const statuses = [];
  for (const address of ['192.0.2.1', '192.0.2.2', '192.0.2.3, 192.0.2.1', '2001:db8::1', '2001:db8::2'])
    statuses.push(await sendFrom(server.url, address));
  expect(statuses).toEqual(expected);
});

test('a rate-limited visitor can still decide a call, and other visitors can still send', async () => {
  const { admin, visit } = await startAssistant();
  await admin.patch('/settings', { limits: { messagesPerVisitorMinute: 1 } });
  const visitor = await visit({ abilities: [createAbility('note')] });
  const call = await visitor.run('note');
  await expect(visitor.send('Hi')).rejects.toThrow(/429.*Try again in \d+ s/);
  expect((await visitor.decide(call, 'decline')).state).toBe('declined');
  await (await visit()).send('Hi');
});

test('an address has at most streamsPerAddress open streams', async () => {
  const { admin, visit } = await startAssistant();
  await admin.patch('/settings', { limits: { streamsPerAddress: 1 } });
  const first = await visit();
  await expect(visit()).rejects.toThrow('429');
  first.disconnect();
  await waitUntil(() => visit().catch(() => false));
});

const doublingDefinitions = Object.fromEntries(
  Array.from({ length: 60 }, (_, index) => [
    `d${index}`,
    { allOf: [1, 2].map(() => ({ $ref: `#/$defs/d${index + 1}` })) },
  ]),
);

test.each([
  ['a pattern that backtracks', { properties: { text: { type: 'string', pattern: '^(a+)+$' } } }],
  [
    'a reference chain that doubles at each step',
    { $ref: '#/$defs/d0', $defs: { ...doublingDefinitions, d60: { type: 'object' } } },
  ],
])('%s times out, and repeated timeouts rate-limit the address', async (_, inputSchema) => {
  const { visit } = await startAssistant();
  const visitor = await visit({ abilities: [createAbility('slow', { inputSchema })] });
  await visitor.send('The model is shown this schema too');
  await visitor.waitForReply('Done.');
  const runSlowAbility = () => visitor.run('slow', { text: `${'a'.repeat(60)}!` });
  for (let attempt = 0; attempt < 4; attempt++) await expect(runSlowAbility()).rejects.toThrow('slow_schema');
  await expect(runSlowAbility()).rejects.toThrow('rate_limited');
});

test('a schema can neither trigger a remote fetch nor bypass validation with $async', async () => {
  const backend = closeAfterTest(await startBackend((_, response) => response.end('{}')));
  const { visit } = await startAssistant({ env: { SYNCANIX_PRIVATE_HOSTS: backend.host } });
  const visitor = await visit({
    abilities: [
      createAbility('remote', { inputSchema: { $schema: backend.url, $ref: `${backend.url}/schema.json` } }),
      createAbility('promised', { inputSchema: { $async: true, required: ['a'] } }),
    ],
  });
  await expect(visitor.run('remote')).rejects.toThrow('invalid_schema');
  await expect(visitor.run('promised')).rejects.toThrow('invalid_args');
  expect(backend.received).toEqual([]);
});
