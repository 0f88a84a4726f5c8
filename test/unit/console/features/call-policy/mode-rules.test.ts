import { expect, test } from 'vitest';
import { applySchemaType } from '../../../../../console/features/availability/argument-match.ts';
import {
  parseMatchValue,
  type AttributeMatch,
} from '../../../../../console/features/availability/rule-form.ts';
import { createMatch } from '../../../../../console/features/call-policy/mode-rule-rows.ts';
import { listModeRuleWarnings } from '../../../../../console/features/call-policy/mode-rule-warnings.ts';
import { listPolicyNotes } from '../../../../../console/features/tools/policy-summary.ts';
import { listArgumentPaths } from '../../../../../console/forms/arguments.ts';
import { DEFAULT_GOVERNANCE, type Governance, type Mode } from '../../../../../protocol/policy.ts';
import type { Rule } from '../../../../../protocol/rules.ts';

const TOOL_ARGUMENTS = listArgumentPaths({
  required: ['amount'],
  properties: {
    invoice_id: { type: 'integer' },
    amount: { type: ['number', 'null'] },
    tags: { type: 'array', items: { type: 'string' } },
    address: { $ref: '#/$defs/address' },
    note: {},
  },
  $defs: { address: { type: 'object', properties: { zip: { type: 'string' } } } },
});
const SMALL_AMOUNT: Rule = { arg: 'amount', op: 'lt', value: 50 };

test('a new condition compares the first number that is not an ID', () => {
  expect(createMatch(TOOL_ARGUMENTS)).toMatchObject({ name: 'amount', op: 'lt', type: 'number' });
});

test.each<[Partial<AttributeMatch>, unknown]>([
  [{ value: '50' }, 50],
  [{ value: 'fifty' }, undefined],
  [{ op: 'in', value: '1, 2' }, [1, 2]],
  [{ name: 'address.zip', value: '50' }, '50'],
  [{ name: 'tags', op: 'contains', value: '50' }, '50'],
  [{ name: 'note', value: 'true' }, true],
  [{ source: 'claim', value: 'pro' }, 'pro'],
  [{ type: 'text', value: '50' }, '50'],
])('after the edit %j, the value is %j', (edit, expected) => {
  const previous = createMatch(TOOL_ARGUMENTS);
  expect(parseMatchValue(applySchemaType({ ...previous, ...edit }, previous, TOOL_ARGUMENTS))).toEqual(
    expected,
  );
});

test.each<[Mode, Mode, boolean, string[]]>([
  ['visitor', 'staff', false, ['no_quota']],
  ['auto', 'never', false, ['no_quota']],
  ['visitor', 'staff', true, []],
  ['visitor', 'visitor', false, []],
  ['staff', 'never', false, []],
])(
  'a rule for %s over the mode %s, with hasQuota %s, warns of %j',
  (mode, defaultMode, hasQuota, expected) => {
    const warnings = listModeRuleWarnings(
      { when: SMALL_AMOUNT, mode },
      { defaultMode, hasQuota, toolArguments: [] },
    );
    expect(warnings.map(({ kind }) => kind)).toEqual(expected);
  },
);

test.each<[Rule, string[]]>([
  [SMALL_AMOUNT, []],
  [{ or: [SMALL_AMOUNT, { not: { context: 'vip', op: 'exists' } }] }, ['context']],
  [{ arg: 'total', op: 'lt', value: 50 }, ['unknown_argument']],
  [{ arg: 'address.zip', op: 'eq', value: '1' }, ['optional_argument']],
  [
    {
      and: [
        { arg: 'address.zip', op: 'exists' },
        { arg: 'address.zip', op: 'eq', value: '1' },
      ],
    },
    [],
  ],
  [{ arg: 'tags.0', op: 'eq', value: 'a' }, []],
  [{ arg: 'amount', op: 'lt', value: '50' }, ['type_mismatch']],
  [{ arg: 'address.zip', op: 'lt', value: '50' }, ['text_order']],
])('the condition %j warns of %j', (when, expected) => {
  const context = { defaultMode: 'auto', hasQuota: false, toolArguments: TOOL_ARGUMENTS } as const;
  expect(listModeRuleWarnings({ when, mode: 'staff' }, context).map(({ kind }) => kind)).toEqual(expected);
});

test.each<[Partial<Governance>, string[]]>([
  [{ modeRules: [], quotas: null }, []],
  [{ modeRules: [{ when: { not: SMALL_AMOUNT }, mode: 'staff' }] }, ['Depends on arguments']],
  [{ modeRules: [{ when: { scopes: ['vip'] }, mode: 'auto' }] }, ['Depends on the visitor']],
])('a list describes %j as %j', (fields, expected) => {
  expect(listPolicyNotes({ ...DEFAULT_GOVERNANCE, ...fields })).toEqual(expected);
});
