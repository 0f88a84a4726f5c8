import * as fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createReplyBuffer } from '../../../../../widget/bridge/worker/reply-buffer.ts';

beforeEach(() => {
  vi.useFakeTimers();
});
afterEach(() => {
  vi.useRealTimers();
});

function createRecordingBuffer() {
  const batches: string[] = [];
  const reply = createReplyBuffer(({ text }) => batches.push(text));
  return {
    batches,
    reply,
    add: (offset: number, text: string, id = 'a') => reply.add({ id, seq: 1, offset, text }),
  };
}

test('overlapping, repeated and reordered deltas produce the exact text', async () => {
  const fragmentsArbitrary = fc.array(
    fc.record({ text: fc.string({ minLength: 1 }), overlap: fc.nat(9), order: fc.nat(), pause: fc.nat(99) }),
  );
  await fc.assert(
    fc.property(fragmentsArbitrary, (fragments) => {
      let fullText = '';
      const deltas = fragments.map(({ text, overlap, ...rest }) => {
        const offset = Math.max(0, fullText.length - overlap);
        fullText += text;
        return { ...rest, offset, text: fullText.slice(offset) };
      });
      const { batches, add } = createRecordingBuffer();
      for (const { offset, text, pause } of [
        ...deltas.toSorted((a, b) => a.order - b.order),
        ...deltas.slice(0, 2),
      ]) {
        add(offset, text);
        vi.advanceTimersByTime(pause);
      }
      vi.runAllTimers();
      expect(batches.join('')).toBe(fullText);
    }),
    { seed: 1 },
  );
});

test('the first delta is emitted at once, and 500 deltas a second become about 20 batches', () => {
  const { batches, add } = createRecordingBuffer();
  add(0, 'x');
  expect(batches).toEqual(['x']);
  for (let offset = 1; offset < 500; offset++) {
    vi.advanceTimersByTime(2);
    add(offset, 'x');
  }
  expect(batches.length).toBeGreaterThanOrEqual(20);
  expect(batches.length).toBeLessThanOrEqual(23);
});

test('no delta is emitted after the finished message of its reply', () => {
  const { batches, reply, add } = createRecordingBuffer();
  add(0, 'one');
  add(3, ' two');
  expect(reply.applySync([], true)).toBe(false);
  expect(
    reply.applySync([{ type: 'message', id: 'a', seq: 1, role: 'assistant', text: 'one two' }], true),
  ).toBe(true);
  add(0, 'one two');
  vi.runAllTimers();
  expect(batches).toEqual(['one']);
});
