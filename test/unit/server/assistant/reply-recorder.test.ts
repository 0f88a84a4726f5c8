import { expect, test } from 'vitest';
import type { ModelReply } from '../../../../server/assistant/providers/stream-reply.ts';
import { normalizeToolCallIds } from '../../../../server/assistant/prompt/call-ids.ts';
import { findCutoffNotice } from '../../../../server/assistant/reply-recorder.ts';
import type { ToolPart } from '../../../../server/conversations/entries.ts';

test.each<[Partial<ModelReply>, string | undefined]>([
  [{}, undefined],
  [{ error: new Error(), cutoff: 'length' }, 'model_failed'],
  [{ cutoff: 'content-filter' }, 'refused'],
  [{ cutoff: 'length' }, 'truncated'],
  [{ cutoff: 'length', hasToolInput: true }, 'truncated_call'],
  [{ cutoff: 'length', parts: [] }, 'truncated_call'],
])('the reply %j gets the notice %s', (overrides, expectedNotice) => {
  expect(findCutoffNotice({ parts: [{ type: 'text', text: 'Hello' }], ...overrides })).toBe(expectedNotice);
});

test('repeated and non-portable tool call ids are replaced', () => {
  const createPart = (id: string): ToolPart => ({ type: 'tool', id, name: 'order', input: '{}' });
  const parts = normalizeToolCallIds(['new', 'new', 'earlier', 'a b'].map(createPart), [
    { id: 'reply', seq: 1, type: 'assistant', parts: [createPart('earlier')] },
  ]);
  const generated = { id: expect.stringMatching(/^[a-zA-Z\d]{9}$/) };
  expect(parts).toMatchObject([{ id: 'new' }, generated, generated, generated]);
});
