import { expect, test } from 'vitest';
import { streamModelReply, type ModelReply } from '../../../../../server/assistant/providers/stream-reply.ts';
import type { ModelClient } from '../../../../../server/assistant/providers/clients.ts';
import { TemplateDetector } from '../../../../../server/assistant/providers/think-tags/template-detector.ts';
import { describeModelFailure } from '../../../../../server/assistant/providers/failures.ts';

const FINISH = {
  type: 'finish',
  finishReason: { unified: 'stop' },
  usage: { inputTokens: { total: 7 }, outputTokens: { total: 3 } },
};

function streamParts(parts: object[], signal = new AbortController().signal): Promise<ModelReply> {
  const model = {
    doStream: async () => ({ stream: parts }),
    templateDetector: new TemplateDetector(),
  } as unknown as ModelClient;
  return streamModelReply(model, { prompt: [] }, { signal, idleTimeoutMs: 60_000 });
}

test('deltas are joined per block, and tool input stays unparsed', async () => {
  const input = '{"id":9007199254740993}';
  expect(
    await streamParts([
      { type: 'reasoning-delta', id: '0', delta: 'Think', providerMetadata: { test: { signature: 's' } } },
      { type: 'text-delta', id: '0', delta: 'Hel' },
      { type: 'text-delta', id: '0', delta: 'lo' },
      { type: 'tool-call', toolCallId: 'a', toolName: 'order', input },
      FINISH,
    ]),
  ).toEqual({
    parts: [
      { type: 'reasoning', text: 'Think', providerMetadata: { test: { signature: 's' } } },
      { type: 'text', text: 'Hello' },
      { type: 'tool', id: 'a', name: 'order', input },
    ],
    hasToolInput: true,
    tokens: { input: 7, output: 3 },
  });
});

test.each([
  ['no finish part', [], 'without a valid finish reason'],
  [
    'too much text',
    [{ type: 'text-delta', id: '0', delta: 'x'.repeat(1_000_001) }, FINISH],
    'exceeded 1000000 characters',
  ],
  ['an error part', [{ type: 'error', error: new TypeError('sk-secret') }], 'failed with TypeError.'],
])('a stream with %s is a failure', async (_, parts, expectedMessage) => {
  expect(describeModelFailure((await streamParts(parts)).error)).toContain(expectedMessage);
});

test('an aborted signal is returned as the error', async () => {
  expect(await streamParts([FINISH], AbortSignal.abort('stopped'))).toEqual({ parts: [], error: 'stopped' });
});
