import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { JsonObject } from '../../../../../protocol/json.ts';
import { MAX_PREVIEW_FIELDS } from '../../../../../protocol/limits.ts';
import { buildPreviewFields } from '../../../../../server/conversations/records/preview-fields.ts';
import type { ResolvedTool } from '../../../../../server/tools/resolved-tool.ts';
import { getRunCount } from '../../../../support/property-runs.ts';
import { parseTool } from './fixtures.ts';

interface PreviewOptions {
  write?: string;
  read?: string;
  args?: JsonObject;
  readArgs?: JsonObject;
  paths?: string[];
  overrides?: Partial<ResolvedTool>;
}

function buildFields(data: unknown, options: PreviewOptions = {}) {
  const { write = 'DELETE /issues/{id}', read = 'GET /issues/{id}', args, paths = [], overrides } = options;
  const tools = { tool: parseTool(write, overrides), readTool: parseTool(read) };
  return buildPreviewFields({
    data,
    paths,
    ...tools,
    args: { id: 1, ...args },
    readArgs: { id: 1, ...options.readArgs },
  });
}
const listEntries = (data: unknown, options?: PreviewOptions) =>
  buildFields(data, options).map(({ path, value }) => [path, value]);
const getOldValues = (data: unknown, options: PreviewOptions) =>
  Object.fromEntries(
    buildFields(data, { write: 'PATCH /issues/{id}', ...options }).flatMap(({ replacedBy, value }) =>
      replacedBy ? [[replacedBy, value]] : [],
    ),
  );

const ISSUE = {
  id: 7,
  url: 'https://example.com/7',
  state: 'open',
  title: 'Slow export',
  body: 'It takes an hour.',
};
const ISSUE_ENTRIES = [
  ['title', 'Slow export'],
  ['state', 'open'],
  ['body', 'It takes an hour.'],
];

describe('identifying fields', () => {
  test.each([
    ['no envelope', ISSUE],
    ['data', { success: true, data: ISSUE, meta: {} }],
    ['the name of its kind', { issue: ISSUE }],
    ['JSON:API', { data: { id: '7', attributes: ISSUE } }],
  ])('are found in a record with %s', (_, data) => {
    expect(listEntries(data)).toEqual(ISSUE_ENTRIES);
  });

  test('a record with no name starts with an excerpt of its text, and a nested record is shown by its name', () => {
    const comment = {
      id: 49,
      user: { id: 1, login: 'alice' },
      body: 'word '.repeat(100),
      created_at: '2027-01-02',
    };
    expect(listEntries(comment)).toEqual([
      ['body', `${'word '.repeat(60)}…`],
      ['user', 'alice'],
      ['created_at', '2027-01-02'],
    ]);
  });

  test('a record with a source and a target shows both', () => {
    const pull = {
      ...ISSUE,
      number: 6,
      base: { label: 'main' },
      head: { label: 'fix' },
      user: { login: 'ada' },
    };
    expect(Object.fromEntries(listEntries(pull))).toEqual({
      title: 'Slow export',
      number: 6,
      head: 'fix',
      base: 'main',
      user: 'ada',
      state: 'open',
    });
  });

  test('a list of one is the record if it was searched for, and its contents if it is at the write’s path', () => {
    expect(listEntries([ISSUE], { read: 'GET /issues' })).toEqual(ISSUE_ENTRIES);
    expect(listEntries([ISSUE])).toEqual([['items', ['Slow export']]]);
  });

  test('a list of several records, or an empty one, has none', () => {
    expect(listEntries({ issues: [] })).toEqual([]);
    expect(listEntries({ data: [], total: 0 })).toEqual([]);
    expect(listEntries({ data: [ISSUE, ISSUE] })).toEqual([]);
  });

  test.each([
    { client_secret: 'hunter2' },
    { password_hash: 'hunter2' },
    { accessToken: 'hunter2' },
    { card_number: 4242424242424242 },
    { description: 'Use ghp_0123456789abcdef to sign in' },
    { value: 'hunter2' },
  ])('never include the secret in %j', (secret) => {
    expect(listEntries({ name: 'DB_PASSWORD', ...secret })).toEqual([['name', 'DB_PASSWORD']]);
  });

  test('the fields of a parent start with its noun', () => {
    const [entry] = listEntries(ISSUE, { write: 'DELETE /issues/{id}/labels/{label}' });
    expect(entry).toEqual(['issue.title', 'Slow export']);
  });

  test('the fields of a parent do not repeat the arguments that selected it, unless it has no others', () => {
    const args = { owner: 'ada', repo: 'billing' };
    const read = 'GET /repos/{owner}/{repo}';
    const options = { write: 'POST /repos/{owner}/{repo}/issues', read, args, readArgs: args };
    const repository = { name: 'billing', owner: { login: 'ada' }, description: 'Invoices' };
    expect(listEntries(repository, options)).toEqual([['repo.description', 'Invoices']]);
    expect(listEntries({ name: 'billing' }, options)).toEqual([['repo.name', 'billing']]);
    expect(listEntries(repository, { ...options, write: 'DELETE /repos/{owner}/{repo}' })).toHaveLength(3);
  });

  test('the owner’s paths are used as given, and a secret among them is masked', () => {
    const data = {
      data: { total: 0, customer: { name: 'Ada', token: 'hunter2' }, lines: [{ sku: 'a' }, { sku: 'b' }] },
    };
    const paths = ['total', 'data.customer.name', 'customer.token', 'lines[].sku', 'missing', 'constructor'];
    expect(listEntries(data, { paths })).toEqual([
      ['total', 0],
      ['data.customer.name', 'Ada'],
      ['customer.token', '••••••'],
      ['lines[].sku', ['a', 'b']],
    ]);
  });
});

describe('old values', () => {
  test('of a list of records are whole, as is a list that the owner configured', () => {
    const order = { id: 1, items: [{ name: 'Blue mug', quantity: 2, token: 'hunter2' }] };
    const items = [{ name: 'Blue mug', quantity: 2, token: '••••••' }];
    expect(getOldValues(order, { args: { items: [{ name: 'Blue mug', quantity: 3 }] } })).toEqual({ items });
    expect(listEntries(order, { paths: ['items'] })).toEqual([['items', items]]);
  });

  test('never include a secret that a nested record names', () => {
    const service = {
      id: 1,
      env: [
        { name: 'DB_PASSWORD', value: 'hunter2' },
        { key: 'API_TOKEN', value: 'hunter2' },
        { name: 'PORT', value: '80' },
      ],
    };
    const env = [
      { name: 'DB_PASSWORD', value: '••••••' },
      { key: 'API_TOKEN', value: '••••••' },
      { name: 'PORT', value: '80' },
    ];
    expect(getOldValues(service, { args: { env: [{ name: 'PORT', value: '81' }] } })).toEqual({ env });
    expect(getOldValues(service, { args: { env: [] } })).toEqual({
      env: ['DB_PASSWORD', { key: 'API_TOKEN' }, 'PORT'],
    });
  });

  test('are given for the changed fields only', () => {
    const record = {
      ...ISSUE,
      due_date: null,
      milestone: { id: 2, title: 'v1' },
      assignees: [{ id: 1, login: 'alice' }],
    };
    const args = {
      title: 'Fast',
      state: 'open',
      dueDate: '2027-02-01',
      milestone_id: 3,
      assignees: ['bob'],
      note: 'x',
    };
    expect(getOldValues(record, { args })).toEqual({
      title: 'Slow export',
      dueDate: null,
      milestone_id: 'v1',
      assignees: ['alice'],
    });
  });

  test.each([[[]], [['a']], [['a', 'b']]])(
    'are given for a record whose only field is the list %j',
    (topics) => {
      const options = { write: 'PUT /topics', read: 'GET /topics', args: { topics: ['c'] } };
      expect(getOldValues({ topics }, options)).toEqual({ topics });
    },
  );

  test('are not given for nested records that the arguments name again', () => {
    const record = { ...ISSUE, milestone: { id: 2 }, assignees: [{ id: 1, login: 'alice' }] };
    expect(getOldValues(record, { args: { milestone: 2, assignees: ['alice'] } })).toEqual({});
  });

  test('follow the body template, and not the names of the arguments', () => {
    const overrides = { bodyTemplate: { issue: { title: '{{body_title}}', body: 'Re: {{body}}' } } };
    const args = { body_title: 'Fast', body: 'x', state: 'closed' };
    expect(getOldValues(ISSUE, { args, overrides })).toEqual({ body_title: 'Slow export' });
  });

  test('are found for a nested argument at the same position only', () => {
    const args = { body: { address: { city: 'Oslo' }, author: { title: 'Dr' } } };
    const overrides = { bodyTemplate: '{{body}}' };
    expect(getOldValues({ ...ISSUE, address: { city: 'Rome' } }, { args, overrides })).toEqual({
      'body.address.city': 'Rome',
    });
  });

  test.each([
    ['POST /issues/{id}/comments', 'GET /issues/{id}', []],
    ['PATCH /issues/{id}/comments/{comment}', 'GET /issues/{id}', []],
    ['DELETE /issues/{id}', 'GET /issues/{id}', []],
    ['POST /issues/{id}', 'GET /issues/{id}', []],
    ['PATCH /issues/{other}', 'GET /issues/{id}', []],
    ['PUT /issues/{id}/state', 'GET /issues/{id}', ['state']],
    ['update_issue', 'get_issue', ['body', 'state']],
    ['update_comment', 'get_issue', []],
    ['reply_issue', 'get_issue', []],
  ])('%s with the preview %s replaces %j', (write, read, expected) => {
    const args = { body: 'New', state: 'closed', other: 2 };
    expect(Object.keys(getOldValues(ISSUE, { write, read, args })).sort()).toEqual(expected);
  });

  test('a POST is an update if its title says so', () => {
    const options = {
      write: 'POST /issues/{id}',
      args: { state: 'closed' },
      overrides: { title: 'Update an issue' },
    };
    expect(getOldValues(ISSUE, options)).toEqual({ state: 'open' });
  });

  test('are not given for a secret, or for a field of another type', () => {
    const args = { password: 'new', comments: 'Looks fine' };
    expect(getOldValues({ ...ISSUE, password: 'old', comments: 3 }, { args })).toEqual({});
  });
});

test('any result and arguments give a bounded list of fields', async () => {
  const key = fc.constantFrom('id', 'data', 'name', 'body', 'value', 'attributes', 'constructor', 'a.b', '');
  const json = fc.anything({ key, values: [fc.string(), fc.integer(), fc.boolean(), fc.constant(null)] });
  await fc.assert(
    fc.asyncProperty(json, fc.dictionary(key, json), fc.array(key), async (data, args, paths) => {
      const fields = buildFields(data, { write: 'PATCH /issues/{id}', args, paths });
      expect(fields.length).toBeLessThanOrEqual(MAX_PREVIEW_FIELDS);
      expect(fields.map(({ value }) => value)).not.toContain(undefined);
    }),
    { seed: 1, numRuns: getRunCount(200) },
  );
});
