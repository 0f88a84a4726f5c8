import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ThinkTagParser } from '../../../../../server/assistant/providers/think-tags/think-tag-parser.ts';
import { getRunCount } from '../../../../support/property-runs.ts';

/** `displayed` is what a visitor sees after the last delta, and `emitted` is all that was ever sent to them. */
function parseDeltas(deltas: Iterable<string>) {
  let displayed = '';
  let emitted = '';
  const parser = new ThinkTagParser({
    onText(text) {
      displayed += text;
      emitted += text;
    },
    onRetract() {
      displayed = '';
    },
  });
  for (const delta of deltas) parser.write(delta);
  parser.end();
  return { answer: parser.answer, reasoning: parser.reasoning, displayed: displayed.trimStart(), emitted };
}

function splitAt(text: string, offsets: number[]): string[] {
  const bounds = [0, ...offsets.map((offset) => offset % (text.length + 1)).sort((a, b) => a - b)];
  return bounds.map((start, index) => text.slice(start, bounds[index + 1]));
}

test.each([
  ['<think>secret</think>Hello', 'Hello'],
  ['\n <think>\nsecret `\n</think>\n\nHello', 'Hello'],
  ['<think></think><think>secret</think> Hello', 'Hello'],
  ['<think>secret', ''],
  ['<think> secret </thi', ''],
  ['One moment.<think>secret</think> Hello', 'One moment. Hello'],
  ['One moment.\n<think>\nsecret', 'One moment.\n'],
  ['Hello <think>secret</think> world', 'Hello world'],
  ['<think>secret</think>Hello</think>', 'Hello'],
  ['<think>secret</think>Use `<think>` and `</think>`.', 'Use `<think>` and `</think>`.'],
  ['Run `ls`.\n<think>secret</think>Done', 'Run `ls`.\nDone'],
])('the reasoning in %j is never emitted', (content, expectedAnswer) => {
  for (const deltas of [[content], content]) {
    const { answer, emitted } = parseDeltas(deltas);
    expect(answer).toBe(expectedAnswer);
    expect(emitted.trimStart()).toBe(expectedAnswer);
  }
});

test.each([
  'secret\n</think>\n\nHello',
  'secret</think>Hello',
  'A secret. </think> Hello',
  'a `secret\nso I answer </think>\nHello',
])('the text before the unopened closing tag in %j is retracted', (content) => {
  expect(parseDeltas(content)).toMatchObject({
    answer: 'Hello',
    displayed: 'Hello',
    reasoning: expect.stringContaining('secret'),
  });
});

test.each([
  'Use `<think>plan</think>` in the prompt.',
  '`<think>` opens it.',
  'Write ``a ` <think>plan</think>`` there.',
  'Like this:\n```xml\n<think>\nplan\n</think>\n```\nThat is all.',
  '~~~\n</think>\n~~~',
  'Like this:\n\n    <think>plan</think>\n',
  'Models put it between <think> and </think>.',
  'It ends at the </think> tag.',
  'The tags are "<think>" and "</think>".',
  'It ends with "</think>".',
  'Wrap it in <think></think> tags.',
  'It starts with <think>\nand goes on.',
  '1 < 2, <thinking> and <b>bold</b> <thi',
])('%j only mentions the tags, and stays whole', (content) => {
  expect(parseDeltas(content)).toEqual({
    answer: content,
    reasoning: '',
    displayed: content,
    emitted: content,
  });
});

const TOKENS = [
  '<think>',
  '</think>',
  '<',
  '</',
  'think>',
  '`',
  '```',
  '~~~',
  '\n',
  ' ',
  '    ',
  '.',
  '"',
  'word',
  '😀',
];
const tokenText = fc.array(fc.constantFrom(...TOKENS), { maxLength: 14 }).map((tokens) => tokens.join(''));
const offsets = fc.array(fc.nat(), { maxLength: 12 });

test('the result does not depend on the delta boundaries, and the display ends as the answer', async () => {
  await fc.assert(
    fc.asyncProperty(tokenText, offsets, async (content, splitOffsets) => {
      const result = parseDeltas(splitAt(content, splitOffsets));
      expect(result).toEqual(parseDeltas([content]));
      expect(result.displayed).toBe(result.answer.trimStart());
    }),
    { seed: 1, numRuns: getRunCount(2_000) },
  );
});

test('nothing of a leading block is emitted, whatever it contains and wherever it is split', async () => {
  const reasoningText = tokenText.filter((text) => !text.includes('</think>'));
  await fc.assert(
    fc.asyncProperty(reasoningText, offsets, fc.boolean(), async (reasoning, splitOffsets, isClosed) => {
      const content = `<think>${reasoning}${isClosed ? '</think>\n\nHello' : ''}`;
      expect(parseDeltas(splitAt(content, splitOffsets))).toMatchObject({
        reasoning,
        emitted: isClosed ? 'Hello' : '',
      });
    }),
    { seed: 1, numRuns: getRunCount(500) },
  );
});
