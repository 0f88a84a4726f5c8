import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { Tool } from '../../../../../protocol/tools/tool.ts';
import { applyCatalogFile } from '../../../../../server/features/catalog-file/apply.ts';
import { exportCatalog } from '../../../../../server/features/catalog-file/format.ts';
import { parseCatalogFile } from '../../../../../server/features/catalog-file/parse.ts';
import { createDraft } from '../../../../../server/catalog/draft.ts';
import { ApiError } from '../../../../../server/platform/errors.ts';
import { mutateData, mutateText } from '../../../../support/mutations.ts';
import { RELEASES_DIRECTORY } from '../../../../support/releases.ts';
import { startTestServer } from '../../../../support/server.ts';

const server = await startTestServer();
afterAll(() => server.close());

function applyText(text: string, snapshot = server.services.catalog.current) {
  const draft = createDraft(snapshot);
  applyCatalogFile(draft, server.services, parseCatalogFile(text), {});
  return draft.current;
}

const FILE = `syncanix: 1
settings:
  allowedOrigins: ['https://shop.example.com']
  webMcp: true
mcpServers:
  stock: { url: 'https://example.com/mcp' }
webhooks:
  ops: { url: 'https://example.com/hook', events: [call.finished] }
tools:
  addToCart:
    kind: ability
    enabled: false
  order:
    kind: http
    description: |
      Where an order is.
      Größe too.
    permission: read
    mode: staff
    rule: { not: { claim: Plan, op: startsWith, value: Pro } }
    parameters: [{ name: orderId, type: integer, required: true }]
    request: { method: GET, url: '/Orders/{orderId}', query: { Kind: Http } }
`;
const KEYWORDS =
  /\b(settings|allowedOrigins|tools|kind|enabled|permission|mode|rule|not|claim|op|name|request|url):|\b(ability|read|staff|startsWith|integer|call\.finished)\b/g;

test.each([
  ['a byte-order mark and Windows line ends', `\uFEFF${FILE.replaceAll('\n', '\r\n')}`],
  ['old Mac line ends', FILE.replaceAll('\n', '\r')],
  ['document markers and blank lines', `\n---\n${FILE}---\n\n`],
  ['JSON', JSON.stringify(parse(FILE), null, '\t')],
  [
    'keywords in another letter case',
    FILE.replace(KEYWORDS, (word) => word.toUpperCase()).replace('GET', 'get'),
  ],
  ['yes and no', FILE.replaceAll('true', 'Yes').replace('false', 'off')],
])('a file with %s parses as the canonical file does', (_, text) => {
  const catalog = applyText(text);
  expect(exportCatalog(catalog)).toBe(exportCatalog(applyText(FILE)));
  expect(catalog.tools.get('order')).toMatchObject({
    description: 'Where an order is.\nGröße too.\n',
    rule: { not: { claim: 'Plan', value: 'Pro' } },
    request: { query: { Kind: 'Http' } },
  });
});

test.each([
  ['tools:\n  a: { kind: ability }\n  a: { kind: ability }', /^Line 3: Not valid YAML/],
  ['tools:\n\ta: {}', /^Line 2: Not valid YAML/],
  [
    'tools:\n  a:\n    kind: ability\n    mode: auto\n    Mode: never',
    /^Line 5, tools.a.Mode: It is there twice/,
  ],
  ['tools:\n  a:\n    kind: ability\n    enabeld: false', /^Line 4, tools.a.enabeld: Unknown field/],
  ['tools:\n  a: { enabled: false }', /^Line 2, tools.a.kind/],
  ['tools:\n  - name: a', /^Line 1, tools: Expected fields/],
  ['tool: {}', /^Line 1, tool: Unknown field/],
  ['settings:\n  modelKey: sk-secret', /^Line 2, settings.modelKey: Unknown field$/],
  ['tools:\n  a:\n    rule: { claim: id, op: eq, value: 9007199254740993 }', /^Line 3: .*kept exactly/],
  ['tools:\n  a:\n    rule: { claim: zip, op: eq, value: 01234 }', /^Line 3: .*kept exactly/],
  ['tools:\n  a:\n    request:\n      body:\n        id: {{id}}', /^Line 5: .*quotes/],
  ['tools:\n  a:\n    kind: ability\n    rule: &loop { not: *loop }', /nested more than/],
  ['```yaml\ntools: {}\n```', /^Line 1: .*Remove the ```/],
  ['// Staging\n{ "tools": {} }', /^Line 1: .*comment/],
  ['syncanix:\u00a01\ntools: {}', /^Line 1: .*no-break/],
  ['syncanix: 3', /only formats 1 and 2/],
  ['tools: {}\n---\ntools: {}', /^Line 2: A second document/],
  ['# Nothing', /empty/],
])('%j is rejected', (text, message) => {
  expect(() => applyText(text)).toThrow(message);
});

test.each(readdirSync(RELEASES_DIRECTORY))('an export of release %s applies unchanged', async (version) => {
  const text = readFileSync(join(RELEASES_DIRECTORY, version, 'catalog.yaml'), 'utf8');
  await server.admin.put('/connections/shop', { type: 'bearer', token: 'the-shop-token' });
  const catalog = applyText(text);
  const { settings, tools, apis, webhooks, mcpServers } = parse(text);
  expect(catalog.settings).toMatchObject(settings);
  for (const [section, records] of Object.entries({ tools, apis, webhooks, mcpServers }))
    expect(Object.fromEntries(catalog[section]), section).toMatchObject(records);
});

test('any description and rule value survives an export and a re-import unchanged', async () => {
  const yamlEdgeCases = [
    '<<',
    '$',
    '${HOME}',
    '${a:-b}',
    'null',
    'No',
    '010',
    '1e3',
    '0x1F',
    '2026-01-31',
    ' ',
    '\n',
    '\r\n',
    '\0',
    '\uFEFF',
    '\u0085',
    '#',
    '---',
    ': ',
    '\t',
  ];
  const text = fc
    .array(fc.oneof(fc.constantFrom(...yamlEdgeCases), fc.string({ unit: 'binary', maxLength: 3 })), {
      maxLength: 4,
    })
    .map((parts) => parts.join(''));
  const property = fc.property(
    text,
    fc.dictionary(text, fc.oneof(text, fc.jsonValue({ maxDepth: 2 }))),
    (description, value) => {
      const draft = createDraft(server.services.catalog.current);
      const rule = JSON.parse(JSON.stringify({ claim: 'a', op: 'eq', value }));
      draft.put('tools', 'a', Tool.parse({ kind: 'ability', description, rule }));
      expect(applyText(exportCatalog(draft.current)).tools.get('a')).toEqual(draft.current.tools.get('a'));
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 400 });
});

test('a mutated file is rejected, or yields a catalog whose export round-trips', async () => {
  const outcomes = { rejected: 0, accepted: 0 };
  const mutatedFile = fc.oneof(
    mutateText(FILE),
    mutateData(parse(FILE)).map((data) => stringify(data)),
  );
  const property = fc.property(mutatedFile, (text) => {
    let exported: string;
    try {
      exported = exportCatalog(applyText(text));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      outcomes.rejected++;
      return;
    }
    outcomes.accepted++;
    expect(exportCatalog(applyText(exported))).toBe(exported);
  });
  await fc.assert(property, { seed: 5, numRuns: 600 });
  expect(Math.min(outcomes.rejected, outcomes.accepted)).toBeGreaterThan(30);
});
