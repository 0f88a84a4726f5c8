// The JSON below is in users' databases. A failure here means that stored entries would lose data.
import { expect, test } from 'vitest';
import type { EntryData } from '../../../../server/conversations/entries.ts';
import { parseEntryRow, serializeEntry } from '../../../../server/conversations/stored-entry.ts';

test.each<[string, EntryData, string]>([
  ['a visitor message', { type: 'visitor', text: 'Hi' }, '{"type":"visitor","text":"Hi"}'],
  ['a notice', { type: 'notice', code: 'stopped' }, '{"type":"notice","code":"stopped"}'],
  [
    'an update',
    { type: 'update', callId: 'c1', state: 'failed' },
    '{"type":"update","call":"c1","state":"failed"}',
  ],
  [
    'an offer',
    {
      type: 'offer',
      tools: [
        { name: 'a', title: 'A', description: 'd', inputSchema: {}, args: { n: 1 }, unusedWords: ['x'] },
      ],
    },
    '{"type":"offer","tools":[{"name":"a","title":"A","description":"d","inputSchema":{},"args":{"n":1},"unusedWords":["x"]}]}',
  ],
  [
    'a reply with reasoning and text',
    {
      type: 'assistant',
      parts: [
        { type: 'reasoning', text: 'Hm', providerMetadata: { anthropic: { signature: 's' } } },
        { type: 'text', text: 'Yes' },
      ],
    },
    '{"type":"assistant","parts":[{"type":"reasoning","text":"Hm","meta":{"anthropic":{"signature":"s"}}},{"type":"text","text":"Yes"}]}',
  ],
  [
    'a reply with a call',
    {
      type: 'assistant',
      parts: [
        {
          type: 'tool',
          id: 't1',
          name: 'a',
          input: '{}',
          providerMetadata: { google: { n: 1 } },
          callId: 'c1',
        },
      ],
    },
    '{"type":"assistant","parts":[{"type":"tool","id":"t1","name":"a","input":"{}","meta":{"google":{"n":1}},"call":"c1"}]}',
  ],
  [
    'a reply with an inline result',
    {
      type: 'assistant',
      parts: [
        {
          type: 'tool',
          id: 't1',
          name: 'a',
          input: '{}',
          inlineResult: { isSuccess: true, text: 'r', foundToolNames: ['b'] },
        },
      ],
    },
    '{"type":"assistant","parts":[{"type":"tool","id":"t1","name":"a","input":"{}","answer":{"ok":true,"text":"r","found":["b"]}}]}',
  ],
  [
    'a request with its record',
    {
      type: 'assistant',
      parts: [],
      request: {
        pageState: { url: '/' },
        isStateComplete: true,
        callReports: [{ callId: 'c1', state: 'ready', text: 'r', isProgress: true }],
        stubbedBeforeSeq: 3,
        maxResultLength: 0,
      },
      origin: { modelId: 'anthropic:a', modelFingerprint: 'f', prefixDigest: 'p' },
    },
    '{"type":"assistant","parts":[],"request":{"page":{"url":"/"},"complete":true,"calls":[{"call":"c1","state":"ready","text":"r","progress":true}],"stubbedBefore":3,"resultLimit":0},"origin":{"model":"anthropic:a","fingerprint":"f","prefix":"p"}}',
  ],
])('%s maps to and from its stored JSON', (_, entry, data) => {
  expect(serializeEntry(entry)).toBe(data);
  expect(parseEntryRow({ id: 'e1', seq: 4, data })).toEqual({ ...entry, id: 'e1', seq: 4 });
});
