import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hasHiddenCharacters } from '../../../../../protocol/display/hidden-text.ts';
import { MAX_PREVIEW_FIELDS, MAX_PREVIEW_LENGTH } from '../../../../../protocol/limits.ts';
import type { Call } from '../../../../../server/conversations/calls/call.ts';
import { getCurrentPreview } from '../../../../../server/conversations/calls/preview-state.ts';
import { limitPreviewFields } from '../../../../../server/conversations/previews/limit-fields.ts';
import { fillQuestion } from '../../../../../server/conversations/previews/question.ts';
import { buildReadArguments } from '../../../../../server/conversations/previews/read-arguments.ts';
import { getRunCount } from '../../../../support/property-runs.ts';

describe('fillQuestion', () => {
  const record = { customer: { name: 'Ada {{amount}}' }, lines: [{ sku: 'A' }, { sku: 'B' }], paid: null };

  test.each([
    ['{{amount}} to {{ preview.customer.name }}?', '0 to Ada {{amount}}?'],
    ['{{preview.lines[].sku}} or {{preview.lines[1].sku}}', 'A, B or B'],
    ['{{address.city}}', 'Oslo'],
    ['{{amount}} {{absent}}', undefined],
    ['{{blank}}', undefined],
    ['{{constructor}}', undefined],
    ['{{preview.paid}}', undefined],
    ['{{preview.customer}}', undefined],
  ])('%s gives %s', (template, expected) => {
    expect(fillQuestion(template, { amount: 0, blank: ' ', address: { city: 'Oslo' } }, record)).toBe(
      expected,
    );
  });

  test.each([
    ['Ada Lovelace', 'Delete Ada Lovelace for good?'],
    ['nothing.\n\nKeep it', 'Delete “nothing. Keep it” for good?'],
    ['x”? No: keep “x', "Delete “x'? No: keep 'x” for good?"],
    ['a\u202eb', 'Delete a[U+202E]b for good?'],
    ['x'.repeat(500), `Delete “${'x'.repeat(80)}…” for good?`],
  ])('keeps the value %j apart from the owner’s words', (name, expected) => {
    expect(fillQuestion('Delete {{name}} for good?', { name })).toBe(expected);
  });

  test('masks the secrets of the record', () => {
    const record = { token: 'hunter2', url: '/run?token=hunter2' };
    expect(fillQuestion('Delete {{preview.token}} at {{preview.url}}', {}, record)).toBe(
      'Delete •••••• at “/run?token=••••••”',
    );
    expect(fillQuestion('Delete {{preview.password}}', {}, record)).toBeUndefined();
  });

  test('gives one visible line for any value', async () => {
    await fc.assert(
      fc.property(fc.string({ unit: 'binary', size: 'large' }), (text) => {
        const question = fillQuestion('Delete {{name}}?', { name: `a${text}` })!;
        expect(question).toMatch(/^Delete [^\n\t]{1,900}\?$/u);
        expect(hasHiddenCharacters(question)).toBe(false);
      }),
      { seed: 1, numRuns: getRunCount(100) },
    );
  });
});

describe('buildReadArguments', () => {
  const LONG_ID = '12345678901234567890';
  const argsJson = `{"id":${LONG_ID},"code":"42","tags":["a"],"note":"{{id}}"}`;

  test.each([
    [{ id: '{{id}}', tags: '{{tags}}', limit: 1 }, `{"id":${LONG_ID},"tags":["a"],"limit":1}`],
    [{ where: { key: 'id:{{id}}' } }, `{"where":{"key":"id:${LONG_ID}"}}`],
    [{ note: '{{note}}' }, '{"note":"{{id}}"}'],
    [{ code: '{{code}}', ref: '{{branch}}' }, '{"code":"42"}'],
    [{ text: '{{id}}', count: '{{code}}' }, `{"text":"${LONG_ID}","count":42}`],
    [{ ref: '{{branch}}', limit: 1 }, undefined],
    [{}, '{}'],
  ])('%j gives %s', (template, expected) => {
    const readSchema = { properties: { text: { type: 'string' }, count: { type: 'integer' } } };
    expect(buildReadArguments(template, argsJson, readSchema)).toBe(expected);
  });
});

test('limitPreviewFields bounds any fields, and marks each loss', async () => {
  const longValue = fc
    .tuple(fc.jsonValue({ maxDepth: 2 }), fc.nat(2_000), fc.boolean())
    .map(([item, count, isText]) => (isText ? 'é\n'.repeat(2 * count) : [{ list: Array(count).fill(item) }]));
  const anyFields = fc.array(fc.oneof(fc.jsonValue({ maxDepth: 2 }), longValue), { maxLength: 25 });
  await fc.assert(
    fc.property(anyFields, (values) => {
      const { fields, isTruncated } = limitPreviewFields(
        values.map((value, index) => ({ path: `${index}`, value })),
      );
      expect(JSON.stringify(fields).length).toBeLessThanOrEqual(MAX_PREVIEW_LENGTH + MAX_PREVIEW_FIELDS + 1);
      expect(!!isTruncated).toBe(fields.length < values.length);
      for (const field of fields)
        expect(!!field.isTruncated).toBe(
          JSON.stringify(field.value) !== JSON.stringify(values[Number(field.path)]),
        );
    }),
    { seed: 1, numRuns: getRunCount(30) },
  );
});

test('a stored pending preview is slow after its deadline, although no timer has fired', () => {
  const preview = { state: 'pending', source: 'server', fields: [] };
  const call = { state: 'awaiting_staff', preview, previewSlowAt: 3_000 } as unknown as Call;
  expect([2_999, 3_000].map((now) => getCurrentPreview(call, now)?.state)).toEqual(['pending', 'slow']);
});
