import { expect, test } from 'vitest';
import { closeAfterTest, createAbility, startAssistant } from '../../../support/assistant.ts';
import { sendJson, startBackend } from '../../../support/http.ts';
import { createToolCallReply } from '../../../support/model.ts';

const BUDGET = 6_000;
const FILTER_NAMES = Array.from({ length: 40 }, (_, index) => `filter${index}`);

function createOperation(operationId: string, summary: string, names: string[]) {
  const parameters = names.map((name) => ({ name, in: 'query', schema: { type: 'integer' } }));
  return [`/${operationId}`, { get: { operationId, summary, parameters } }];
}

const DOCUMENT = JSON.stringify({
  openapi: '3.1.0',
  info: { title: 'Shop', version: '1' },
  paths: Object.fromEntries([
    ...Array.from({ length: 60 }, (_, index) =>
      createOperation(`parcel${index}`, 'Tracks a "parcel" – fast.', ['id']),
    ),
    ...['invoice', 'refund', 'staff_invoice', 'voucher'].map((name) =>
      createOperation(name, `Fetches any ${name}.`, [...FILTER_NAMES, 'total>']),
    ),
  ]),
});

async function startShop(modelOptions = {}) {
  const api = closeAfterTest(await startBackend((_, response) => sendJson(response, {})));
  const assistant = await startAssistant({ modelOptions, env: { SYNCANIX_PRIVATE_HOSTS: api.host } });
  const { admin } = assistant;
  await admin.patch('/settings', { limits: { toolCharacters: BUDGET } });
  await admin.post('/openapi', { name: 'shop', document: DOCUMENT, baseUrl: api.url });
  await admin.patch('/tools/shop_staff_invoice', { rule: { signedIn: true } });
  const visitor = await assistant.visit({ abilities: [createAbility('scroll')] });

  let turnCount = 0;
  async function runTurn(text: string, ...replies: object[]): Promise<void> {
    const answer = `Answer ${++turnCount}.`;
    assistant.model.enqueueReplies(...replies, answer);
    await visitor.send(text);
    await visitor.waitForReply(answer);
  }

  return { ...assistant, api, runTurn };
}

test.each(['compatible', 'openai', 'anthropic', 'google'])(
  'the tools that %s receives fill the budget and stay within it',
  async (provider) => {
    const { model, runTurn } = await startShop({ provider });
    await runTurn('Track my parcel');
    const { length } = JSON.stringify(model.requests[0].tools);
    expect(length).toBeLessThanOrEqual(BUDGET);
    expect(length).toBeGreaterThan(0.8 * BUDGET);
  },
);

test('a write that the model calls unread is loaded first, and runs on the next call', async () => {
  const { model, admin, api, runTurn } = await startShop();
  const description = 'Pays money back. Never refund over 100.';
  await admin.patch('/tools/shop_refund', { permission: 'write', mode: 'auto', description });
  const createCall = (filter0: number) => ({ name: 'shop_refund', args: { filter0 } });
  await runTurn(
    'Track my parcel',
    { calls: [createCall(500), createCall(600)] },
    { calls: [createCall(100)] },
  );
  const hasRestriction = ({ tools }) => JSON.stringify(tools).includes(description);
  expect(model.requests.map(hasRestriction)).toEqual([false, true, true]);
  expect(api.received.map(({ url }) => url)).toEqual(['/refund?filter0=100']);
});

test('the model loads and calls tools that were not sent, and never learns of a hidden one', async () => {
  const { model, admin, api, runTurn } = await startShop();
  const getParameterNames = (name: string): string[] =>
    Object.keys(
      model.requests.at(-1).tools.find((tool) => tool.function.name === name).function.parameters.properties,
    );

  await runTurn('Track my parcel', createToolCallReply('shop_voucher', { filter39: '7' }));
  expect(api.received.map(({ url }) => url)).toEqual(['/voucher?filter39=7']);
  expect(model.getToolNames(0)).not.toContain('shop_voucher');
  expect(model.requests[1].tools).toEqual(model.requests[0].tools);

  await runTurn(
    'Go on',
    createToolCallReply('search-tools', { names: ['shop_refund', 'shop_nothing'], query: 'invoices' }),
  );
  expect(model.getToolResults().at(-1)).toMatch(
    /^No tool is named \["shop_nothing"\]\. \[\{"name":"shop_refund"/,
  );
  expect(model.getToolNames()).toEqual(expect.arrayContaining(['shop_invoice', 'shop_refund', 'scroll']));
  expect(getParameterNames('shop_refund')).toHaveLength(41);
  expect(getParameterNames('shop_invoice').length).toBeLessThan(10);

  await runTurn(
    'Go on',
    createToolCallReply('shop_refund', { [getParameterNames('shop_refund').at(-1)!]: 5 }),
  );
  expect(api.received.at(-1)!.url).toBe('/refund?total%3E=5');

  await runTurn('Go on', createToolCallReply('shop_voucher', { guess: 1 }));
  expect(getParameterNames('shop_voucher')).toHaveLength(41);

  await admin.patch('/tools/shop_refund', { enabled: false });
  await runTurn('Go on', createToolCallReply('search-tools', { names: ['shop_refund'] }));
  expect(model.getToolResults().at(-1)).toMatch(/^No tool is named \["shop_refund"\]/);
  expect(JSON.stringify(model.requests.at(-1).tools)).not.toContain('refund');
  expect(JSON.stringify(model.requests)).not.toContain('staff');
});
