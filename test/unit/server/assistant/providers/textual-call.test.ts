import { expect, test } from 'vitest';
import { parseTextualCall } from '../../../../../server/assistant/providers/textual-call.ts';

const CALL = '{"name": "order", "arguments": {"id": 9007199254740993}}';

const parseText = (text: string) => parseTextualCall([{ type: 'text', text }], [{ name: 'order' }]);

test.each(['tool_call', 'tools', 'function_call'])('a reply that is one <%s> element is a call', (tag) => {
  expect(parseText(` <${tag}>\n${CALL}\n</${tag}>\n`)).toMatchObject({
    name: 'order',
    input: '{"id":9007199254740993}',
  });
});

test.each([
  CALL,
  `For example: <tool_call>${CALL}</tool_call>`,
  `\`\`\`\n<tool_call>${CALL}</tool_call>\n\`\`\``,
  `<tool_call>${CALL}</tools>`,
  `<tool_call>${CALL.replace('order', 'refund')}</tool_call>`,
  '<tools>{"name": "order", "parameters": {"type": "object"}}</tools>',
])('%s stays text', (text) => {
  expect(parseText(text)).toBeUndefined();
});
