import { expect, onTestFinished, test, vi } from 'vitest';
import { createReplyPublisher } from '../../../../server/assistant/reply-publisher.ts';

test('the first delta is published immediately, and later ones in batches of bounded chunks', () => {
  vi.useFakeTimers();
  onTestFinished(() => {
    vi.useRealTimers();
  });
  const publish = vi.fn();
  const listChunks = () => publish.mock.calls.map(([, { offset, text }]) => [offset, text.length]);
  const publisher = createReplyPublisher({ publish }, 'chat', { id: 'reply', seq: 2 });
  for (const delta of ['a', 'b', 'c'.repeat(1_200)]) publisher.append(delta);
  expect(listChunks()).toEqual([[0, 1]]);

  vi.advanceTimersByTime(20);
  expect(listChunks()).toEqual([
    [0, 1],
    [1, 1_200],
    [1_201, 1],
  ]);
  publisher.end();
  expect(vi.getTimerCount()).toBe(0);
});

test('a retraction blanks the text under another id, and the answer starts again at offset 0', () => {
  const publish = vi.fn();
  const publisher = createReplyPublisher({ publish }, 'chat', { id: 'reply', seq: 2 });
  publisher.append('Reasoning');
  publisher.retract();
  publisher.append('Answer');
  publisher.resend();
  publisher.end();
  expect(publish.mock.calls.map(([, { id, offset, text }]) => [id === 'reply', offset, text])).toEqual([
    [true, 0, 'Reasoning'],
    [false, 0, ' '],
    [true, 0, 'Answer'],
  ]);
});
