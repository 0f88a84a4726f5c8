import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_SUGGESTED_PATHS } from '../../../../../protocol/tools/remote.ts';
import { suggestOutput } from '../../../../../server/features/output-suggestion/suggest-output.ts';
import { isValidPathList, mapOutput } from '../../../../../tool-runtime/replies/mapping.ts';
import { createGiteaIssues, createNetBoxDevicePage } from '../../../../support/api-records.ts';
import { createObjectSchema, STRING_SCHEMA } from '../../../../support/openapi-documents.ts';
import { getRunCount } from '../../../../support/property-runs.ts';

function inferSchema(value: unknown): object {
  if (Array.isArray(value)) return { type: 'array', items: inferSchema(value[0]) };
  if (typeof value !== 'object' || !value) return { type: typeof value };
  return createObjectSchema(
    Object.fromEntries(Object.entries(value).map(([key, child]) => [key, inferSchema(child)])),
  );
}

const suggestFor = (response: unknown) => suggestOutput(inferSchema(response));
const applySuggestion = (response: unknown) =>
  JSON.parse(mapOutput(JSON.stringify(response), suggestFor(response)!)!);

test('a list keeps each record’s content, and only the identity of the records that it refers to', () => {
  const issues = createGiteaIssues(3);
  const mappedIssues = applySuggestion(issues);
  const { number, title, body, state, html_url } = issues[2]!;
  expect(mappedIssues[2]).toMatchObject({ number, title, body, state, html_url });
  expect(mappedIssues[2].labels).toEqual([{ id: 1, name: 'bug' }]);
  expect(mappedIssues[2].milestone).toEqual({ id: 1, title: '1.0', state: 'open' });
  expect(mappedIssues[2].user).toMatchObject({ id: 3, login: issues[2]!.user.login });
  expect(JSON.stringify(mappedIssues)).not.toMatch(/avatar|email|api\/v1/);
});

test('an envelope keeps its paging fields, and its records are not reduced to references', () => {
  const page = createNetBoxDevicePage(2);
  expect(applySuggestion(page)).toMatchObject({
    count: page.count,
    next: page.next,
    results: page.results.map(({ id, name, serial, status, site }) => ({
      id,
      name,
      serial,
      status,
      site: { id: site.id },
    })),
  });
  expect(
    suggestFor({ code: 0, data: { id: 1, color: '', icon: '' }, nextPageToken: '', links: { next: '' } }),
  ).toEqual(['code', 'data.id', 'data.color', 'nextPageToken', 'links.next']);
});

test.each([
  [{ password: '', clientSecret: '', api_key: '', access_token: '', token_last_eight: '', sha1: '' }],
  [{ authorization_header: '', preshared_key: '', auth_psk: '', deploy_hook: '' }],
  [{ env: {}, config: {}, additional_headers: '', credentials: { user: '' } }],
])('fields that look secret are omitted: %j', (fields) => {
  expect(suggestFor({ id: 1, ...fields })).toEqual(['id']);
});

test('a neutral name is omitted if its schema or its record marks it as a secret', () => {
  const hidden = { first: { format: 'password' }, second: { writeOnly: true } };
  expect(suggestOutput(createObjectSchema({ id: STRING_SCHEMA, ...hidden }))).toEqual(['id']);
  expect(suggestFor({ id: 1, key: '', last_used: '' })).toEqual(['id', 'last_used']);
  expect(suggestFor([{ key: '', value: '', is_secret: true }])).toEqual(['[].key', '[].is_secret']);
  expect(suggestFor({ id: 1, key: 'PROJ-1', project_key: '', self: '' })).toEqual([
    'id',
    'key',
    'project_key',
  ]);
});

test('a nested object with no identifier is content, and so is a line item’s quantity', () => {
  const order = { id: 1, address: { street: '', number: 1 }, items: [{ sku: '', quantity: 1, weight: 1 }] };
  expect(suggestFor(order)).toEqual([
    'id',
    'address.street',
    'address.number',
    'items[].sku',
    'items[].quantity',
  ]);
});

test('references, allOf and variants are followed, and a recursive schema ends', () => {
  const node = { $ref: '#/$defs/node' };
  const $defs = { node: createObjectSchema({ id: STRING_SCHEMA, note: STRING_SCHEMA, parent: node }) };
  const variants = ['size', 'color'].map((name) => createObjectSchema({ [name]: STRING_SCHEMA }));
  expect(suggestOutput({ allOf: [node], oneOf: variants, $defs })).toEqual([
    'id',
    'note',
    'parent.id',
    'size',
    'color',
  ]);
});

test('nothing is suggested if no field would be omitted, or if the mapping would be incomplete', () => {
  const names = Array.from({ length: MAX_SUGGESTED_PATHS }, (_, index) => [`field${index}`, '']);
  const fanOut = createObjectSchema(Object.fromEntries(names.map(([name]) => [name, { $ref: '#' }])));
  expect(suggestOutput(undefined)).toBeUndefined();
  expect(suggestFor({ id: 1, name: '' })).toBeUndefined();
  expect(suggestFor({ upload_url: '', expires: '' })).toBeUndefined();
  expect(suggestFor({ id: 1, token: '', ...Object.fromEntries(names) })).toBeUndefined();
  expect(suggestOutput(fanOut)).toBeUndefined();
});

test('for any response, each path is valid, and no password passes', async () => {
  const key = fc.oneof(fc.constantFrom('id', 'name', 'data', 'next', 'a.b', 'a, b', '[]'), fc.string());
  const { record } = fc.letrec<{ record: object }>((recurse) => ({
    record: fc
      .dictionary(
        key,
        fc.oneof({ maxDepth: 3 }, fc.constant(''), recurse('record'), fc.tuple(recurse('record'))),
        { maxKeys: 4 },
      )
      .map((fields) => ({ ...fields, password: 'planted' })),
  }));
  await fc.assert(
    fc.asyncProperty(record, async (response) => {
      const paths = suggestFor(response) ?? [];
      expect(paths.filter((path) => !isValidPathList(path))).toEqual([]);
      expect(mapOutput(JSON.stringify(response), paths) ?? '').not.toContain('planted');
    }),
    { numRuns: getRunCount(500) },
  );
});
