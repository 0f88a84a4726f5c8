import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { registerAbilities } from '../../../../demo-site/browser/abilities.ts';
import { startDemo, type Demo } from '../../../support/demo.ts';
import { createVisitor } from '../../../support/visitor.ts';

const abilities: any[] = [];
registerAbilities({
  registerAction: (action) => abilities.push({ ...action, confirm: !!action.confirm, undo: !!action.undo }),
} as any);

let demo: Demo;
beforeAll(async () => {
  demo = await startDemo();
});
afterAll(() => demo.close());

/** Sends `text` as a guest of the demo shop, and returns the items of the reply. */
async function sendMessage(text: string, pageAbilities = abilities) {
  const visitor = createVisitor(demo.server.url, { abilities: pageAbilities });
  await visitor.send(text);
  await visitor.connect();
  visitor.disconnect();
  return visitor.getItems().slice(1);
}

const createMugArgs = (quantity?: number) => ({ product: 'Blue mug', quantity });

test.each([
  ['twenty blue mugs', 'add_to_cart', createMugArgs(20)],
  ['a dozen blue mugs', 'add_to_cart', createMugArgs(12)],
  ['٢ blue mugs', 'add_to_cart', createMugArgs(2)],
  ['I’d like two blue mugs, thanks!', 'add_to_cart', createMugArgs(2)],
  ['put two blue mugs in my basket', 'add_to_cart', createMugArgs(2)],
  ['add a blue mug to my cart', 'add_to_cart', createMugArgs()],
  ['remove one blue mug', 'remove_from_cart', createMugArgs(1)],
  ['remove a blue mug', 'remove_from_cart', createMugArgs(1)],
  ['delete the blue mug', 'remove_from_cart', createMugArgs()],
  ['take the blue mug out of my cart', 'remove_from_cart', createMugArgs()],
  ['is my cart empty?', 'view_cart', {}],
  ['remove all the blue mugs', 'remove_from_cart', createMugArgs()],
  ['how many blue mugs are in stock?', 'warehouse_check_stock', createMugArgs()],
  ['why has order no 1042 not arrived?', 'order_status', { order_id: 1042 }],
])('"%s" proposes %s', async (text, tool, args) => {
  const [call, ...rest] = await sendMessage(text);
  expect([call.type, call.tool, call.args, rest]).toEqual(['call', tool, args, []]);
});

test.each([
  ['two blue mugs and a teapot', 'add_to_cart', createMugArgs(2), ['teapot']],
  ['two blue mugs and a spoon', 'add_to_cart', createMugArgs(2), ['spoon']],
  ['add a blue mug, two teapots', 'add_to_cart', createMugArgs(), ['two teapots']],
  ['add a blue mug and two spoons', 'add_to_cart', createMugArgs(), ['two spoons']],
  ['change the blue mugs to 2', 'add_to_cart', createMugArgs(2), ['change']],
  ['twenty-one blue mugs', 'add_to_cart', createMugArgs(), ['twenty-one']],
  ['add half a dozen blue mugs', 'add_to_cart', createMugArgs(), ['half a dozen']],
  ['add zwanzig blue mugs', 'add_to_cart', createMugArgs(), ['zwanzig']],
  ['add the blue mug for $18', 'add_to_cart', createMugArgs(), ['18']],
  ['don’t add a blue mug', 'add_to_cart', {}, ['don’t', 'blue mug']],
  ['remove some blue mugs', 'remove_from_cart', createMugArgs(), ['some']],
  ['remove the blue one', 'remove_from_cart', createMugArgs(), ['one']],
  ['empty my cart except the teapot', 'empty_cart', {}, ['except']],
  ['empty my cart besides the teapot', 'empty_cart', {}, ['besides']],
  ['remove all but one blue mug', 'remove_from_cart', {}, ['but one blue mug']],
  ['remove all but the blue mug', 'remove_from_cart', {}, ['but', 'blue mug']],
  ['is it possible to add a blue mug?', 'add_to_cart', createMugArgs(), ['possible']],
  ['cancel order 1042', 'order_status', { order_id: 1042 }, ['cancel']],
  ['where are orders 1041 and 1042', 'order_status', { order_id: 1041 }, ['1042']],
])('"%s" opens the form of %s, with the words that were not used', async (text, name, args, unusedWords) => {
  const [item, ...rest] = await sendMessage(text);
  expect([item.type, rest]).toEqual(['offer', []]);
  expect(item.tools[0]).toEqual(expect.objectContaining({ name, args, unusedWords }));
});

test('a message over the query length limit opens the form', async () => {
  const items = await sendMessage(`two blue mugs ${'please '.repeat(80)} and a teapot`);
  expect(items).toMatchObject([{ type: 'offer' }]);
});

test('a leading verb is not matched to part of a choice label', async () => {
  const returnOrder = {
    name: 'return_order',
    description: 'Send an order back.',
    inputSchema: {
      type: 'object',
      properties: { order_id: { type: 'integer' }, reason: { enum: ['Damaged', 'Changed my mind'] } },
    },
  };
  expect(await sendMessage('change to 2', [returnOrder])).toMatchObject([{ code: 'no_match' }]);
  expect(JSON.stringify(await sendMessage('changed my mind', [returnOrder]))).toContain('return_order');
});

test('on a page that can only remove, a request to add proposes nothing', async () => {
  const removals = abilities.filter(({ name }) => name === 'remove_from_cart');
  expect(JSON.stringify(await sendMessage('add a blue mug to my cart', removals))).not.toContain('remove');
  expect(await sendMessage('two blue mugs', removals)).toMatchObject([{ type: 'offer' }]);
});

describe('when a hidden tool is the best match', () => {
  const createExpectedNotice = (code: string) => ({
    type: 'notice',
    code,
    id: expect.any(String),
    seq: expect.any(Number),
  });

  async function enableSwitch(name: string) {
    await demo.admin.patch('/settings', { [name]: true });
    onTestFinished(async () => {
      await demo.admin.patch('/settings', { [name]: false });
    });
  }

  test('the visitor is told that it is unavailable, and no other write is offered', async () => {
    await demo.admin.put('/tools/add_to_cart', { kind: 'ability', enabled: false });
    onTestFinished(async () => {
      await demo.admin.patch('/tools/add_to_cart', { enabled: true });
    });
    for (const text of ['add a blue mug to my cart', 'two blue mugs', 'I want a blue mug in my cart'])
      expect(await sendMessage(text), text).toEqual([createExpectedNotice('unavailable')]);
    expect(await sendMessage('blue mug')).toMatchObject([
      createExpectedNotice('unavailable'),
      { tools: [{ name: 'product_details' }, { name: 'warehouse_check_stock' }] },
    ]);
    expect(await sendMessage('remove the blue mug')).toMatchObject([
      { type: 'call', tool: 'remove_from_cart' },
    ]);
  });

  test('a disabled delete is reported only if the message names its action', async () => {
    for (const [name, method, title] of [
      ['get_ticket', 'GET', 'Get a ticket'],
      ['unpin_ticket', 'DELETE', 'Unpin a ticket'],
    ]) {
      await demo.admin.put(`/tools/${name}`, {
        kind: 'http',
        title,
        description: title,
        permission: method === 'GET' ? 'read' : 'delete',
        enabled: method === 'GET',
        parameters: [{ name: 'id', type: 'integer', required: true }],
        request: { method, url: '/tickets/{id}' },
      });
      onTestFinished(async () => {
        await demo.admin.request('DELETE', `/tools/${name}`);
      });
    }
    expect(await sendMessage('display ticket 7')).toMatchObject([{ tools: [{ name: 'get_ticket' }] }]);
    expect(await sendMessage('unpin ticket 7')).toEqual([createExpectedNotice('unavailable')]);
  });

  test('the kill switch is reported as a pause, and other tools still run', async () => {
    await enableSwitch('killSwitch');
    expect(await sendMessage('add a blue mug to my cart')).toEqual([createExpectedNotice('paused')]);
    expect(await sendMessage('is the blue mug in stock?')).toMatchObject([{ type: 'call' }]);
  });

  test('a pause is reported for any message', async () => {
    await enableSwitch('paused');
    expect(await sendMessage('sing a song')).toEqual([createExpectedNotice('paused')]);
  });

  test('a guest is asked to sign in, unless only part of a choice matches', async () => {
    expect(await sendMessage('show my orders')).toEqual([createExpectedNotice('sign_in')]);
    expect(await sendMessage('change to 2')).toEqual([createExpectedNotice('no_match')]);
  });
});
