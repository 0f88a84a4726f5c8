import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { planTrim } from '../../../../../server/assistant/prompt/trimming.ts';
import { getRunCount } from '../../../../support/property-runs.ts';
import { listPageStates } from '../../../../support/user-message.ts';
import { createMemoryConversation } from './memory-conversation.ts';

const createList = (itemCount: number): string =>
  JSON.stringify(Array.from({ length: itemCount }, (_, id) => ({ id, text: `${id}`.padEnd(80, 'x') })));
const isExtension = (texts: string[], previous: string[]): boolean =>
  previous.every((text, index) => text === texts[index]);

test.each([
  ['drops whole turns until half of the budget is left', Array(8).fill(100), 799, 7],
  ['keeps the last turn even if it exceeds the budget', Array(8).fill(100), 100, 7],
  ['stops at the first turn from which the rest fits', [1_000, ...Array(7).fill(10)], 120, 3],
])('a trim %s', (_, lengths: number[], maxLength, expectedSeq) => {
  const sizes = lengths.map((fixedLength, index) => ({
    seq: index + 1,
    segmentSeq: index + 2,
    isVisitorMessage: index % 2 === 0,
    fixedLength,
    resultLengths: [],
  }));
  expect(planTrim(sizes, maxLength, 9).startSeq).toBe(expectedSeq);
});

test('within a turn, older results become stubs in a few large steps, and earlier turns stay', () => {
  const conversation = createMemoryConversation();
  conversation.state.maxLength = 50_000;
  conversation.send('I mean the blue ones');
  conversation.request();
  conversation.send('List them');
  const result = createList(50);
  const requests = Array.from({ length: 20 }, (_, step) =>
    conversation.request([conversation.addCall(`${step}`, { state: 'succeeded', result })]),
  );
  expect(Math.max(...requests.map(({ texts }) => texts.join('').length))).toBeLessThan(50_000);
  expect(
    requests.filter(({ texts }, index) => !isExtension(texts, requests[index - 1]?.texts ?? [])),
  ).toHaveLength(2);
  const { texts, history } = requests.at(-1)!;
  expect(texts[0]).toContain('I mean the blue ones');
  expect(texts[4]).toMatch(/^\[.*succeeded.*call read-result with \{"result":0\}\.\]$/);
  expect(texts.at(-1)).toBe(result);
  expect([requests[1]!.history.hasReadableResults, history.hasReadableResults]).toEqual([false, true]);
});

test('new results that exceed the budget together share it, with whole items and a true count', () => {
  const conversation = createMemoryConversation();
  conversation.state.maxLength = 20_000;
  conversation.send('List them');
  conversation.request(
    [300, 300, 5].map((itemCount, id) =>
      conversation.addCall(`${id}`, { state: 'succeeded', result: createList(itemCount) }),
    ),
  );
  const { texts } = conversation.request();
  expect(texts.join('').length).toBeLessThan(20_000);
  const [firstResult, , shortResult] = texts.at(-1)!.split('|');
  const items = JSON.parse(firstResult!.split('\n').at(-1)!);
  expect(items.length).toBeGreaterThan(80);
  expect(firstResult).toContain(`Showing ${items.length} of 300 items`);
  expect(shortResult).toBe(createList(5));
});

test('a context that exceeds the budget is sent once, and outdated contexts are dropped', () => {
  const conversation = createMemoryConversation();
  conversation.state.maxLength = 10_000;
  const listContexts = (letter: string) => {
    conversation.state.pageState = { url: '/', context: { text: letter.repeat(30_000) } };
    conversation.send('Hi');
    const { texts } = conversation.request();
    return texts.map((text) => listPageStates(text)[0]?.context?.text[0] ?? '-').join('');
  };
  expect(['a', 'a', 'b', 'b'].map(listContexts)).toEqual(['a', 'a--', '----b', '----b--']);
});

test('a request fits its budget, knows the page, and extends the previous one unless it trims', async () => {
  const step = fc.record({
    messageLength: fc.option(fc.integer({ min: 1, max: 3_000 })),
    contextLength: fc.option(fc.nat(6_000), { freq: 2 }),
    itemCounts: fc.array(fc.nat(120), { maxLength: 3 }),
  });
  const property = fc.asyncProperty(fc.array(step, { maxLength: 10, size: 'max' }), async (steps) => {
    const conversation = createMemoryConversation();
    const { state } = conversation;
    state.maxLength = 20_000;
    state.pageState = { url: '/', context: { text: '' } };
    let previous: ReturnType<typeof conversation.request> | undefined;
    for (const [index, { messageLength, contextLength, itemCounts }] of steps.entries()) {
      if (messageLength || !steps[index - 1]?.itemCounts.length)
        conversation.send('m'.repeat(messageLength ?? 1));
      if (contextLength !== null)
        state.pageState = { url: '/', context: { text: 'c'.repeat(contextLength) } };
      const parts = itemCounts.map((itemCount, part) =>
        conversation.addCall(`${index}-${part}`, { state: 'succeeded', result: createList(itemCount) }),
      );
      const request = conversation.request(parts.length ? parts : 'Done.');
      const { record } = request.history;
      const text = request.texts.join('\n');
      const { context } = state.pageState;
      expect(text.length).toBeLessThan(state.maxLength + JSON.stringify(context).length);
      expect(listPageStates(text).findLast((sent) => sent.context).context).toEqual(context);
      if (previous && !record.isStateComplete && !record.stubbedBeforeSeq)
        expect(request.messages.slice(0, previous.messages.length)).toEqual(previous.messages);
      previous = request;
    }
  });
  await fc.assert(property, { seed: 1, numRuns: getRunCount(100) });
});
