import { expect, test } from 'vitest';
import {
  DEFAULT_TOOL,
  EMPTY_PARAMETER,
  listMissingParameters,
  toDefinition,
  toToolFormValues,
  type ToolFormValues,
} from '../../../../../console/features/editor/form-values.ts';
import type { ToolView } from '../../../../../protocol/admin/tools.ts';

const createValues = (overrides: Partial<ToolFormValues>): ToolFormValues => ({
  ...toToolFormValues(),
  ...overrides,
});

test('the form has the field names that stored drafts use', () => {
  expect(Object.keys(toToolFormValues()).join(' ')).toBe(
    'name title description enabled permission mode modePermission rulesPermission rule ' +
      'request.method request.url request.headers request.query request.styles request.body request.verbatim ' +
      'parameters inputSchema runsOn connection forwardToken publicValues output errorOutput pinned timeoutMs retries idempotent ' +
      'modeRules quotas maxAuthAgeSeconds preview confirm',
  );
});

test('an unedited body keeps its stored value, and an edited one is sent as text', () => {
  const tool = {
    ...DEFAULT_TOOL,
    name: 'note',
    request: { ...DEFAULT_TOOL.request, body: { a: 1 } },
  } as ToolView;
  const getBody = (values: ToolFormValues) => (toDefinition(values, tool).request as { body: unknown }).body;
  const values = toToolFormValues(tool);
  expect(getBody(values)).toEqual({ a: 1 });
  expect(getBody({ ...values, 'request.body': '{"a":2}' })).toBe('{"a":2}');
  expect(getBody({ ...values, 'request.body': ' ' })).toBeNull();
});

test.each<[string, Partial<ToolFormValues>]>([
  ['timeoutMs', { timeoutMs: '0' }],
  ['inputSchema', { inputSchema: '[]' }],
  ['request.headers', { 'request.headers': [{ name: '', value: 'a' }] }],
  [
    'request.query',
    {
      'request.query': [
        { name: 'a', value: '1' },
        { name: ' a', value: '2' },
      ],
    },
  ],
  [
    'parameters[0]',
    { parameters: [{ ...EMPTY_PARAMETER, name: 'size', type: 'number', choices: '1, large' }] },
  ],
])('an invalid value throws an issue at %s', (path, overrides) => {
  expect(() => toDefinition(createValues(overrides))).toThrow(
    expect.objectContaining({ issues: [{ path, message: expect.any(String) }] }),
  );
});

test('each undeclared placeholder is listed once, except those of the visitor’s token', () => {
  const values = createValues({
    'request.url': '/orders/{order}/{item}',
    'request.body': '{{item}} {{note}} {{user.id}} {{user.claims.org}}',
    parameters: [{ ...EMPTY_PARAMETER, name: 'order' }],
  });
  expect(listMissingParameters(values).map(({ name }) => name)).toEqual(['item', 'note']);
});
