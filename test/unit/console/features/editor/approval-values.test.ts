import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  describeSavedField,
  toApprovalChanges,
  toApprovalValues,
  type ApprovalValues,
} from '../../../../../console/features/editor/approval-values.ts';
import { DEFAULT_TOOL } from '../../../../../console/features/editor/form-values.ts';
import type { ToolView } from '../../../../../protocol/admin/tools.ts';
import { parseExact, stringifyExact } from '../../../../../protocol/exact-json.ts';
import { MAX_QUOTA_WINDOW_MINUTES } from '../../../../../protocol/limits.ts';
import { MODES } from '../../../../../protocol/policy.ts';
import { getRunCount } from '../../../../support/property-runs.ts';
import { anyRule } from '../../../../support/rule-arbitraries.ts';

const EMPTY_VALUES = toApprovalValues();
const ALL_FIELDS = Object.keys(EMPTY_VALUES);
const createTool = (fields: object) => ({ ...DEFAULT_TOOL, ...fields }) as ToolView;
const cloneJson = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value)) as Value;

const name = fc.string({ minLength: 1 });
const quota = fc.record(
  {
    scope: fc.constantFrom('user', 'global'),
    windowMinutes: fc.oneof(
      fc.double({ min: 0.001, max: MAX_QUOTA_WINDOW_MINUTES, noNaN: true }),
      fc.integer({ min: 1, max: 366 }).chain((count) => fc.constantFrom(count, count * 60, count * 1_440)),
    ),
    sumArgument: name,
    max: fc.double({ min: 0, noNaN: true, noDefaultInfinity: true }),
    onExceeded: fc.constantFrom('staff', 'deny'),
  },
  { requiredKeys: ['scope', 'windowMinutes', 'max', 'onExceeded'] },
);
const approvalFields = fc.record({
  modeRules: fc.option(
    fc.array(fc.record({ when: anyRule, mode: fc.constantFrom(...MODES) }), { minLength: 1, maxLength: 3 }),
  ),
  quotas: fc.option(fc.array(quota, { minLength: 1, maxLength: 3 })),
  maxAuthAgeSeconds: fc.option(fc.oneof(fc.integer({ min: 1 }), fc.constantFrom(60, 5_400, 86_400))),
  preview: fc.option(
    fc.record({
      tool: name,
      args: fc.dictionary(
        name,
        fc.oneof(fc.constantFrom('{{id}}', '5', 5, ''), fc.jsonValue({ maxDepth: 2 })),
      ),
      fields: fc.array(fc.oneof(name, fc.constant(' a\nb'))),
    }),
  ),
  confirm: fc.option(name.filter((text) => !!text.trim())),
});

test('every field survives a round trip through the form and a stored draft', async () => {
  await fc.assert(
    fc.property(approvalFields, (storedFields) => {
      // The API client parses a long number as a LosslessNumber.
      const fields = parseExact(JSON.stringify(storedFields)) as object;

      const tool = createTool(fields);
      const changes = toApprovalChanges(cloneJson(toApprovalValues(tool)), ALL_FIELDS, tool);
      expect(JSON.parse(stringifyExact(changes))).toEqual(cloneJson(storedFields));
    }),
    { seed: 1, numRuns: getRunCount(300) },
  );
});

test('only changed fields are sent, and a cleared field is null', () => {
  expect(toApprovalChanges(EMPTY_VALUES, ['title'])).toEqual({});
  expect(toApprovalChanges({ ...EMPTY_VALUES, confirm: ' ' }, ['quotas', 'confirm'])).toEqual({
    quotas: null,
    confirm: null,
  });
});

const QUOTA = { scope: 'user', windowMinutes: 1_440, max: 3, onExceeded: 'staff' };
const [QUOTA_ROW] = toApprovalValues(createTool({ quotas: [QUOTA] })).quotas;

test.each<[string, Partial<ApprovalValues>]>([
  ['modeRules[0].when', { modeRules: [{ when: { json: '' }, mode: 'auto' }] }],
  ['modeRules[0].when', { modeRules: [{ when: { json: '{ "arg": "a", "op": "lt" }' }, mode: 'auto' }] }],
  ['quotas[1].max', { quotas: [QUOTA_ROW!, { ...QUOTA_ROW!, max: '' }] }],
  ['quotas[0].sumArgument', { quotas: [{ ...QUOTA_ROW!, sumArgument: '' }] }],
  ['quotas[0].windowMinutes', { quotas: [{ ...QUOTA_ROW!, windowMinutes: { amount: '367', unit: 'day' } }] }],
  ['maxAuthAgeSeconds', { maxAuthAgeSeconds: { amount: '', unit: 'minute' } }],
])('an invalid value throws an issue at %s', (path, overrides) => {
  expect(() => toApprovalChanges({ ...EMPTY_VALUES, ...overrides }, ALL_FIELDS)).toThrow(
    expect.objectContaining({ issues: [{ path, message: expect.any(String) }] }),
  );
});

test('a fractional window has no binary rounding error', () => {
  const quotas = [{ ...QUOTA_ROW!, windowMinutes: { amount: '1.1', unit: 'day' as const } }];
  expect(toApprovalChanges({ ...EMPTY_VALUES, quotas }, ['quotas']).quotas).toEqual([
    { ...QUOTA, windowMinutes: 1_584 },
  ]);
});

test('rules and quotas are described as sentences', () => {
  const tool = createTool({
    modeRules: [{ when: { arg: 'amount', op: 'lt', value: 50 }, mode: 'visitor' }],
    quotas: [
      QUOTA,
      { scope: 'global', windowMinutes: 90, sumArgument: 'amount', max: 1000.0005, onExceeded: 'deny' },
    ],
  });
  expect(describeSavedField('modeRules', tool)).toBe('If amount is less than 50, the visitor confirms.');
  expect(describeSavedField('quotas', tool)).toBe(
    'For each user, up to 3 calls in 1 day. Beyond that, staff approve. ' +
      'For everyone together, amount may total 1,000.0005 in 90 minutes. Beyond that, it is denied.',
  );
});
