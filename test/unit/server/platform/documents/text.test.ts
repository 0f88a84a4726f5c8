import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { readDocumentText } from '../../../../../server/platform/documents/text.ts';

const TEXT = 'größe: 😀';

test.each([
  ['UTF-8', Buffer.from(TEXT)],
  ['UTF-8 with a byte-order mark', Buffer.from(`\uFEFF${TEXT}`)],
  ['UTF-16LE', Buffer.from(`\uFEFF${TEXT}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\uFEFF${TEXT}`, 'utf16le').swap16()],
])('readDocumentText decodes %s', async (_, bytes) => {
  expect(await readDocumentText(Readable.from([bytes.subarray(0, 1), bytes.subarray(1)]))).toBe(TEXT);
});

test('readDocumentText rejects Latin-1', async () => {
  await expect(readDocumentText(Readable.from([Buffer.from('größe', 'latin1')]))).rejects.toThrow(
    'not UTF-8',
  );
});
