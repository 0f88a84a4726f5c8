import { expect, test } from 'vitest';
import {
  MAX_ANSWER_BYTES,
  MAX_LIST_BYTES,
} from '../../../../../server/assistant/command-mode/command-mode.ts';
import { createAbility, startAssistant } from '../../../../support/assistant.ts';
import { waitUntil } from '../../../../support/wait.ts';

const createList = <T>(length: number, create: (index: number) => T) =>
  Array.from({ length }, (_, index) => create(index));
const createSchema = (properties: object) => ({ type: 'object', properties });
const measureBytes = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

test('the offers that are stored or listed are bounded in bytes', async () => {
  const { visit } = await startAssistant({ model: false });
  const inputSchema = createSchema({ text: { type: 'string', description: 'x'.repeat(25_000) } });
  const visitor = await visit({
    abilities: createList(30, (index) => createAbility(`note_${index}`, { inputSchema })),
  });
  await visitor.send('note');
  const { tools } = await waitUntil(() => visitor.getItems()[1]);
  expect(tools).toHaveLength(2);
  expect(measureBytes(tools)).toBeLessThan(MAX_ANSWER_BYTES);
  for (const query of ['', 'note']) {
    const listed = (await visitor.sendCommand('search', { query })).tools;
    expect(listed).toHaveLength(10);
    expect(measureBytes(listed)).toBeLessThan(MAX_LIST_BYTES);
  }
  expect((await visitor.sendCommand('search', { query: 'note 29' })).tools[0].name).toBe('note_29');
});

test('arguments are not filled for schemas beyond the shared parsing budget', async () => {
  const { visit } = await startAssistant({ model: false });
  const labels = ['teapot', ...createList(4_000, (index) => `item${index}`)];
  const inputSchema = createSchema({ product: { enum: labels } });
  const visitor = await visit({
    abilities: createList(5, (index) => createAbility(`pick_${index}`, { inputSchema })),
  });
  const { tools } = await visitor.sendCommand('search', { query: 'pick teapot' });
  expect(tools.map(({ args }) => args.product)).toEqual([
    'teapot',
    'teapot',
    undefined,
    undefined,
    undefined,
  ]);
});

test('short ability descriptions stay searchable on a page with many long ones', async () => {
  const { visit } = await startAssistant({ model: false });
  const description = `${'filler '.repeat(80)} ending`;
  const visitor = await visit({
    abilities: [
      ...createList(127, (index) => createAbility(`long_${index}`, { description })),
      createAbility('short', { description: 'Has a happy ending.' }),
    ],
  });
  const { tools } = await visitor.sendCommand('search', { query: 'ending' });
  expect(tools.map(({ name }) => name)).toEqual(['short']);
});
