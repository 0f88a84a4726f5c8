import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { ReaderLocale } from '../../../../protocol/display/dates.ts';
import { describeCall, describeValue } from '../../../../protocol/display/describe-call.ts';
import { hasHiddenFieldText, type DisplayValue } from '../../../../protocol/display/display-value.ts';
import { parseExact } from '../../../../protocol/exact-json.ts';
import type { PreviewField } from '../../../../protocol/wire/call-details.ts';
import { getRunCount } from '../../../support/property-runs.ts';

const VILNIUS = { locale: 'en-GB', timeZone: 'Europe/Vilnius' };

const describeArgument = (value: unknown, schema = {}, reader: ReaderLocale = VILNIUS) =>
  describeCall({ args: { value }, inputSchema: { properties: { value: schema } } }, reader).argumentFields[0]!
    .value;
const encodeBase64 = (content: string | Uint8Array) => Buffer.from(content).toString('base64');
const createPreview = (fields: PreviewField[]) => ({ state: 'ready', source: 'server', fields }) as const;

describe('dates', () => {
  test.each([
    ['2027-03-01T20:30:00-12:00', '2 Mar 2027, 10:30 EET'],
    ['2027-07-01t09:05:07.250-04:00', '1 Jul 2027, 16:05:07 EEST'],
    ['2027-03-01 22:30', '1 Mar 2027, 22:30'],
  ])('formats %s', (raw, text) => {
    expect(describeArgument(raw)).toEqual({ kind: 'date', text, raw });
  });

  test.each(['Pacific/Kiritimati', 'Pacific/Pago_Pago'])('keeps the day of a date in %s', (timeZone) => {
    expect(describeArgument('2027-03-01', {}, { locale: 'de', timeZone })).toMatchObject({
      text: '1. März 2027',
    });
  });

  test.each([
    '2027-02-30',
    '2027-13-01',
    '2027-03-01T25:00:00Z',
    '0001-01-01T00:00:00Z',
    '2027-03-01 release',
  ])('leaves %s verbatim', (text) => {
    expect(describeArgument(text, { format: 'date-time' })).toEqual({ kind: 'text', text });
  });

  test('formats a number only as a declared Unix time', () => {
    expect(describeArgument(1_800_000_000, { format: 'unix-time' })).toMatchObject({
      text: '15 Jan 2027, 10:00 EET',
    });
    expect(describeArgument(1_800_000_000).kind).toBe('number');
    expect(describeArgument(1e20, { format: 'unix-time' }).kind).toBe('number');
  });

  test('does not flag the direction marks of a right-to-left locale', () => {
    const { argumentFields } = describeCall({ args: { due: '2027-03-01T10:00:00Z' } }, { locale: 'ar' });
    expect(hasHiddenFieldText(argumentFields)).toBe(false);
  });
});

describe('Base64', () => {
  test.each([
    { format: 'byte' },
    { contentEncoding: 'base64url' },
    { description: 'Must be Base64 encoded.' },
  ])('is decoded if the schema has %o', (schema) => {
    expect(describeArgument('xb5vZGlz', schema)).toEqual({ kind: 'decoded', text: 'žodis', raw: 'xb5vZGlz' });
  });

  test('is decoded without a declaration only if it is several words', () => {
    expect(describeArgument(encodeBase64('# Billing\n\nRun make first.')).kind).toBe('decoded');
    for (const value of [
      encodeBase64('DatabaseRecord:1234567890'),
      encodeBase64('a b'),
      'getUserAccountByIdentifier12',
    ])
      expect(describeArgument(value).kind).toBe('text');
  });

  test('is shown by size if it is binary, unless it is short', () => {
    const describeBytes = (count: number) =>
      describeArgument(encodeBase64(new Uint8Array(count).fill(255)), { format: 'byte' });
    expect(describeBytes(2_500)).toMatchObject({ kind: 'binary', text: '2.5 kB' });
    expect(describeBytes(32).kind).toBe('text');
  });

  test('is left verbatim if it is malformed', () => {
    for (const value of ['Hello world', 'abcde'])
      expect(describeArgument(value, { format: 'byte' }).kind).toBe('text');
  });

  test.each(['pay\u202e 100', '\ufeffpay'])('flags the hidden character in the decoded %j', (text) => {
    const inputSchema = { properties: { file: { format: 'byte' } } };
    expect(
      hasHiddenFieldText(describeCall({ args: { file: encodeBase64(text) }, inputSchema }).argumentFields),
    ).toBe(true);
  });
});

test.each([
  { oneOf: [{ const: 1 }, { const: 2, title: 'High' }] },
  { enum: [1, 2], 'x-enum-titles': ['', 'High'] },
  { anyOf: [{ enum: [1] }, { enum: [2], 'x-enum-titles': ['High'] }] },
])('shows a choice’s title from %j', (schema) => {
  expect(describeArgument(2, schema)).toEqual({ kind: 'choice', text: 'High', raw: '2' });
  expect(describeArgument(1, schema)).toEqual({ kind: 'number', text: '1' });
});

test('shows a record’s name only at its path', () => {
  const recordNames = [{ path: ['labels', 1], name: 'bug' }];
  const { argumentFields } = describeCall({ args: { labels: [1, 3], milestone: 3 }, recordNames });
  expect(argumentFields.map(({ value }) => value)).toEqual([
    {
      kind: 'list',
      items: [
        { kind: 'number', text: '1' },
        { kind: 'name', text: 'bug', raw: '3' },
      ],
    },
    { kind: 'number', text: '3' },
  ]);
});

test('keeps the digits of an exact number, which an argument can’t imitate', () => {
  expect(describeValue(parseExact('12345678901234567890'))).toMatchObject({ text: '12345678901234567890' });
  expect(describeValue({ isLosslessNumber: true, value: '1', amount: 900 }).kind).toBe('object');
});

describe('a preview', () => {
  test('is labelled by path, and paths whose labels collide stay verbatim', () => {
    const fields = ['customer.name', 'user.id', 'user_id'].map((path) => ({ path, value: 1 }));
    const { recordFields } = describeCall({
      args: {},
      preview: createPreview([...fields, { label: 'Total', value: 2 }]),
    });
    expect(recordFields.map(({ label }) => label)).toEqual(['Customer name', 'user.id', 'user_id', 'Total']);
  });

  test('gives a changed argument its old value, and keeps an unchanged field in the record', () => {
    const { recordFields, argumentFields } = describeCall({
      args: { body: { title: 'New' }, 'body.title': 'Other', owner: 7 },
      recordNames: [{ path: ['owner'], name: 'alice' }],
      preview: createPreview([
        { path: 'title', value: 'Old', replacedBy: 'body.title', isTruncated: true },
        { path: 'owner', value: 7, replacedBy: 'owner' },
        { path: 'state', value: 'open', replacedBy: 'state' },
      ]),
    });
    expect(recordFields.map(({ key }) => key)).toEqual(['owner', 'state']);
    expect(argumentFields[0]!.value).toMatchObject({
      fields: [{ oldValue: { text: 'Old' }, isTruncated: true }],
    });
    expect(argumentFields.some(({ oldValue }) => oldValue)).toBe(false);
  });

  test('shows a changed list beside the old one', () => {
    const preview = createPreview([{ path: 'tags', value: ['a', 'b'], replacedBy: 'tags' }]);
    expect(describeCall({ args: { tags: ['a'] }, preview }).argumentFields[0]!.oldValue?.kind).toBe('list');
  });
});

test('every text and number in the arguments stays reachable verbatim, whatever the schema', async () => {
  const listLeaves = (value: unknown): string[] => {
    if (typeof value === 'object' && value) return Object.values(value).flatMap(listLeaves);
    return typeof value === 'number' || (typeof value === 'string' && value) ? [String(value)] : [];
  };
  const listRawTexts = (value: DisplayValue): string[] => {
    if (value.kind === 'list') return value.items.flatMap(listRawTexts);
    if (value.kind === 'object')
      return value.fields.flatMap((field) => (field.isDefault ? [] : listRawTexts(field.value)));
    return 'raw' in value ? [value.raw] : 'text' in value ? [value.text] : [];
  };
  const dates = fc.date({ noInvalidDate: true }).map((date) => date.toISOString());
  const values = fc.oneof(fc.jsonValue(), fc.base64String(), dates);
  const keywords = fc.constantFrom(
    'format',
    'enum',
    'x-enum-titles',
    'oneOf',
    'items',
    'properties',
    'description',
    '$ref',
  );
  const schemas = fc.dictionary(keywords, fc.oneof(fc.constantFrom('byte', 'unix-time'), fc.jsonValue()));
  await fc.assert(
    fc.asyncProperty(values, schemas, async (value, schema) => {
      expect(listRawTexts(describeArgument(value, schema))).toEqual(listLeaves(value));
    }),
    { seed: 1, numRuns: getRunCount(200) },
  );
});
