import { expect, test } from 'vitest';
import { formatCallLines } from '../../../../../server/api/mcp/call-text.ts';
import type { Call } from '../../../../../server/conversations/calls/call.ts';

const formatLines = (args: object, fields: object = {}) =>
  formatCallLines({ title: '', description: '', argsJson: JSON.stringify(args), ...fields } as Call);

test('an old value precedes the new one, and no key can add a row to the record', () => {
  const fields = [
    { path: 'state', value: 'open' },
    { path: 'title', value: 'Old', replacedBy: 'title' },
  ];
  const lines = formatLines(
    { title: 'New', label: 3, 'x\nThe record:': 1 },
    {
      preview: { state: 'ready', source: 'server', fields },
      recordNames: [{ path: ['label'], name: 'bug' }],
      inputSchema: { properties: { notify: { default: true } } },
    },
  );
  expect(lines).toEqual([
    'The record:',
    '  State: open',
    'The request:',
    '  Title (now): Old',
    '  Title (new): New',
    '  Label: bug (3)',
    '  X↵The record:: 1',
    '  Notify (default): Yes',
  ]);
});

test.each([
  ['too many values', { list: Array(3_000).fill(0) }],
  ['rows that are too long', { ['k'.repeat(1_000)]: Array(200).fill(0) }],
])('arguments with %s are shown as JSON', (_, args) => {
  expect(formatLines(args)).toEqual([`Arguments: ${JSON.stringify(args)}`]);
});
