import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import type { JsonObject } from '../../../../../protocol/json.ts';
import { matchRecordNames } from '../../../../../server/conversations/records/match-names.ts';
import { getKindIndex } from '../../../../../server/conversations/records/record-kinds.ts';
import { listReferences } from '../../../../../server/conversations/records/references.ts';
import type { ResolvedTool } from '../../../../../server/tools/resolved-tool.ts';
import { getRunCount } from '../../../../support/property-runs.ts';
import { parseTool } from './fixtures.ts';

type TestCall = [signature: string, args: JsonObject, data?: unknown, overrides?: Partial<ResolvedTool>];

/** Returns the names for the last of `calls`, by argument path. */
function findNames(...calls: TestCall[]): Record<string, string> {
  const invocations = calls.map(([signature, args, data, overrides]) => ({
    tool: parseTool(signature, overrides),
    args,
    data,
  }));
  const [call, ...earlierCalls] = invocations.toReversed();
  const kinds = getKindIndex(
    invocations.map(({ tool }) => tool),
    undefined,
  );
  const names = matchRecordNames(call!, listReferences(call!, kinds), earlierCalls, kinds);
  return Object.fromEntries(names.map(({ path, name }) => [path.join('.'), name]));
}

const BILLING = { repo: 'billing' };
const LABELS: TestCall = [
  'GET /repos/{repo}/labels',
  BILLING,
  [
    { id: 1, name: 'bug' },
    { id: 3, name: 'urgent' },
  ],
];
const ISSUES: TestCall = [
  'GET /repos/{repo}/issues',
  BILLING,
  [
    { id: 1, number: 2, title: 'Second', user: { id: 1, login: 'alice' }, milestone: { id: 1, title: 'v1' } },
    { id: 2, number: 1, title: 'First' },
  ],
];
const DELETE_LABEL: TestCall = ['DELETE /repos/{repo}/labels/{id}', { ...BILLING, id: 1 }];
const DELETE_ISSUE = 'DELETE /repos/{repo}/issues/{index}';

test('each ID gets the name of a record of its own kind', () => {
  const args = { ...BILLING, labels: [1, 2, 3], milestone: 1, assignee_id: 1, weight: 1 };
  expect(findNames(LABELS, ISSUES, ['POST /repos/{repo}/issues', args])).toEqual({
    'labels.0': 'bug',
    'labels.2': 'urgent',
    milestone: 'v1',
    assignee_id: 'alice',
  });
});

test.each<[string, TestCall[], Record<string, string>]>([
  ['a number', [ISSUES, [DELETE_ISSUE, { ...BILLING, index: 1 }]], { index: 'First' }],
  ['an ID', [ISSUES, ['DELETE /issues/{id}', { id: 1 }]], { id: 'Second' }],
  [
    'a parent and its label',
    [LABELS, ISSUES, [`${DELETE_ISSUE}/labels/{id}`, { ...BILLING, index: 2, id: 3 }]],
    { index: 'Second', id: 'urgent' },
  ],
  [
    'a number that two repositories have',
    [
      ISSUES,
      [ISSUES[0], { repo: 'web' }, [{ id: 9, number: 1, title: 'Other' }]],
      [DELETE_ISSUE, { ...BILLING, index: 1 }],
    ],
    { index: 'First' },
  ],
  [
    'a search result, by its URL',
    [
      [
        'GET /search/issues',
        {},
        {
          items: ['web', 'billing'].map((repo, id) => ({
            id,
            number: 1,
            title: repo,
            url: `https://example.com/repos/${repo}/issues/1`,
          })),
        },
      ],
      [DELETE_ISSUE, { ...BILLING, index: 1 }],
    ],
    { index: 'billing' },
  ],
  [
    'a created record',
    [['POST /repos/{repo}/labels', { ...BILLING, name: 'new' }, { id: 1, name: 'new' }], DELETE_LABEL],
    { id: 'new' },
  ],
  [
    'an ability’s nested argument',
    [
      ['search_products', {}, { products: [{ id: 'mug', name: 'Blue mug' }] }],
      ['add_to_cart', { items: [{ productId: 'mug' }] }],
    ],
    { 'items.0.productId': 'Blue mug' },
  ],
  [
    'the bare ID of a tool with no path',
    [
      ['list_orders', {}, [{ order_id: 4, number: 'A-17' }]],
      ['cancel_order', { id: 4 }],
    ],
    { id: 'A-17' },
  ],
  [
    'a unique ID from another system',
    [
      ['GET /invoices', {}, [{ id: 'inv_51be08d4', number: 'INV-7' }], { system: 'https://example.com' }],
      ['refund', { invoice_id: 'inv_51be08d4' }],
    ],
    { invoice_id: 'INV-7' },
  ],
  [
    'a field whose kind has a longer name',
    [
      ['GET /ipam/roles', {}, [{ id: 1, name: 'Voice' }]],
      ['GET /dcim/device-roles', {}, [{ id: 1, name: 'Router' }]],
      ['POST /dcim/devices', { role: 1 }],
    ],
    { role: 'Router' },
  ],
])('names %s', (_, calls, expected) => {
  expect(findNames(...calls)).toEqual(expected);
});

const RECORDS = [{ id: 1, name: 'Wrong' }];
const RENAME_LABEL: TestCall = ['PATCH /repos/{repo}/labels/{id}', { ...BILLING, id: 1, name: 'defect' }];

test.each<[string, ...TestCall[]]>([
  ['only another kind has the ID', ISSUES, DELETE_LABEL],
  ['the number is from another repository', ISSUES, [DELETE_ISSUE, { repo: 'web', index: 1 }]],
  [
    'the number’s repository is unknown',
    ['GET /issues', {}, ISSUES[2]],
    [DELETE_ISSUE, { ...BILLING, index: 1 }],
  ],
  ['the argument may be an ID or a number', ISSUES, ['POST /repos/{repo}/links', { ...BILLING, issue: 1 }]],
  [
    'a search across repositories embeds the record',
    ['GET /issues', {}, [{ id: 9, labels: RECORDS }]],
    DELETE_LABEL,
  ],
  ['two results disagree', LABELS, [LABELS[0], BILLING, RECORDS], DELETE_LABEL],
  ['a later call renamed the record', LABELS, RENAME_LABEL, DELETE_LABEL],
  [
    'the result echoes the arguments',
    ['get_label', { id: 1, name: 'Wrong' }, RECORDS[0]],
    ['delete_label', { id: 1 }],
  ],
  [
    'a write may have returned its parent',
    ['add_label', { label: 'bug' }, RECORDS[0]],
    ['delete_label', { id: 1 }],
  ],
  ['the list is a field of one record', ['get_cart', {}, { items: RECORDS }], ['delete_cart', { id: 1 }]],
  [
    'the items are those of an order',
    ['GET /orders/{id}/items', { id: 5 }, RECORDS],
    ['DELETE /items/{id}', { id: 1 }],
  ],
  ['the parents are of different kinds', ['GET /orgs/{org}/labels', { org: 'acme' }, RECORDS], DELETE_LABEL],
  [
    'the namespaces differ',
    ['GET /dcim/interfaces', {}, RECORDS],
    ['DELETE /virtual/interfaces/{id}', { id: 1 }],
  ],
  [
    'the systems differ',
    ['GET /users', {}, RECORDS, { system: 'https://example.com' }],
    ['DELETE /users/{id}', { id: 1 }],
  ],
  [
    'the tools have no path and the repositories differ',
    ['list_labels', BILLING, RECORDS],
    ['create_issue', { repo: 'web', labels: [1] }],
  ],
  [
    'the record names another parent',
    ['list_tasks', {}, [{ ...RECORDS[0], project_id: 2 }]],
    ['close_task', { project_id: 3, id: 1 }],
  ],
  ['the ID of a new record may be its parent’s', ['list_comments', {}, RECORDS], ['add_comment', { id: 1 }]],
  ['the argument is a count', ['list_seats', {}, RECORDS], ['book_table', { seats: 1 }]],
  [
    'the name is a secret',
    ['list_notes', {}, [{ id: 1, text: 'ghp_0123456789abcdef' }]],
    ['delete_note', { id: 1 }],
  ],
  ['too many records match', ['list_notes', {}, Array(501).fill(RECORDS[0])], ['delete_note', { id: 1 }]],
])('gives no name if %s', (_, ...calls) => {
  expect(findNames(...calls)).toEqual({});
});

test('with any mix of kinds and repositories, a name is that of the addressed record', async () => {
  const address = fc.record({
    kind: fc.constantFrom('labels', 'milestones', 'issues'),
    repo: fc.constantFrom('billing', 'web'),
    id: fc.integer({ min: 1, max: 3 }),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(address), address, async (records, target) => {
      const getName = ({ kind, repo, id }: typeof target) => `${repo} ${kind} ${id}`;
      const reads = records.map((record): TestCall => [
        `GET /repos/{repo}/${record.kind}`,
        { repo: record.repo },
        { data: [{ id: record.id, name: getName(record), user: { id: target.id, name: 'alice' } }] },
      ]);
      const names = findNames(...reads, [
        `DELETE /repos/{repo}/${target.kind}/{id}`,
        { repo: target.repo, id: target.id },
      ]);
      expect(names.id).toBe(records.map(getName).find((name) => name === getName(target)));
    }),
    { seed: 1, numRuns: getRunCount(100) },
  );
});
