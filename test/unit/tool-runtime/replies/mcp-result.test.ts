import type { CallToolResult } from '@modelcontextprotocol/client';
import { expect, test } from 'vitest';
import { readMcpReply, toCallOutcome } from '../../../../tool-runtime/mcp/result.ts';
import type { OutputMapping } from '../../../../tool-runtime/replies/content.ts';

const LINK = { type: 'resource_link', name: 'Invoice', uri: 'https://shop.example/7.pdf' } as const;

function readResult(blocks: unknown[], fields: object, mapping: Partial<OutputMapping> = {}) {
  const content = blocks.map((block) => (typeof block === 'string' ? { type: 'text', text: block } : block));
  const reply = readMcpReply({ content, ...fields } as CallToolResult);
  return toCallOutcome(reply, { output: [], readOnly: true, ...mapping });
}

test('text, links and structured content all pass, unless output narrows them', () => {
  const blocks = ['Two are reserved.', '{ "count": 3, "id": 7 }', LINK];
  const fields = { structuredContent: { id: 7, count: 3 } };
  expect(JSON.parse(readResult(blocks, fields).result!)).toEqual({
    content: ['Two are reserved.', 'Invoice: https://shop.example/7.pdf'],
    structuredContent: { id: 7, count: 3 },
  });
  expect(readResult(blocks, fields, { output: ['id'] }).result).toBe('{"id":7}');
});

test.each([
  [['Sent.'], { result: 'Sent.' }],
  [['{"id": 1}', '{"id": 2}'], { result: [{ id: 1 }, { id: 2 }] }],
  [[], { id: 1 }],
])('a repeat of the structured content is left out: %j', (blocks, structuredContent) => {
  expect(readResult(blocks, { structuredContent }).result).toBe(JSON.stringify(structuredContent));
});

test('errorOutput applies to a result that is an error', () => {
  const fields = { isError: true };
  const mapping = { output: ['id'], errorOutput: ['message'] };
  expect(readResult(['{"message":"No","card":"4242"}'], fields, mapping)).toEqual({
    state: 'failed',
    result: '{"message":"No"}',
  });
  expect(readResult(['Card 4242'], fields, mapping).result).toContain('withheld');
  const textMapping = { output: ['id'], errorOutput: ['$body'] };
  expect(readResult(['Out of stock.'], fields, textMapping).result).toBe('Out of stock.');
});

test('a mapping that matches nothing fails a read', () => {
  expect(readResult(['{"id":7}'], {}, { output: ['name'] }).state).toBe('failed');
});
