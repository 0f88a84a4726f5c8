import { expect, test } from 'vitest';
import type { Tool } from '../../../../../protocol/tools/tool.ts';
import { rankMatches } from '../../../../../server/assistant/command-mode/ranking.ts';
import { TransactionDeferral } from '../../../../../server/platform/deferral.ts';
import type { RankingRequest } from '../../../../../server/tools/search/tool-search.ts';
import { createHttpRecord, createPage, createSnapshot, createToolServices, GUEST } from '../fixture.ts';

const listNames = (tools: { name: string }[]): string[] => tools.map(({ name }) => name);

function createSchema(required: string[], optional: object = {}) {
  const properties = Object.fromEntries(required.map((name) => [name, { type: 'string' }]));
  return { type: 'object', required, properties: { ...properties, ...optional } };
}

/** `operation` is a method and a path. */
function createOperation(operation: string, optional: object = {}, overrides: object = {}): Tool {
  const [method, url = ''] = operation.split(' ');
  return createHttpRecord({
    source: 'desk',
    permission: method === 'GET' ? 'read' : 'write',
    request: { method, url },
    inputSchema: createSchema(url.match(/(?<=\{)\w+/g) ?? [], optional),
    ...overrides,
  });
}

const QUERY = { q: { type: 'string' } };
const DESK = {
  search_projects: createOperation('GET /projects/search', QUERY),
  list_tickets: createOperation('GET /projects/{project}/tickets', QUERY),
  edit_ticket: createOperation('PATCH /projects/{project}/tickets/{id}', { owner_id: { type: 'string' } }),
  update_ticket: createOperation('PUT /projects/{project}/tickets/{id}'),
  delete_ticket: createOperation('DELETE /projects/{project}/tickets/{id}'),
  add_comment: createOperation('POST /projects/{project}/tickets/{id}/comments'),
  get_me: createOperation('GET /me'),
  list_invoices: createOperation(
    'GET /ledger/invoices',
    { currency: { description: 'The legal tender.', enum: ['euro'] } },
    { tags: ['Accounting'] },
  ),
};

function createRanker(records: Record<string, Tool> = DESK, page = createPage()) {
  const { search, toolResolver } = createToolServices();
  const snapshot = createSnapshot(records);
  const tools = toolResolver.listOfferedCatalogTools(snapshot, GUEST);
  const abilities = toolResolver.listOfferedAbilities(snapshot, page, GUEST);
  return {
    findMatches: (query: string) => search.findMatches(snapshot, [...tools, ...abilities], query, 10),
    rankNames(messages: string | string[], options: Partial<RankingRequest> = {}) {
      const request = { snapshot, tools, abilities, messages: [messages].flat(), limit: 50, ...options };
      const ranking = search.rankTools(request);
      return { ...ranking, names: listNames(ranking.tools), confident: listNames(ranking.confidentTools) };
    },
  };
}

const { rankNames, findMatches } = createRanker();

test('a match is followed by the lookups of its path, transitively', () => {
  expect(rankNames('Add a comment').confident).toEqual(['add_comment', 'list_tickets', 'search_projects']);
});

test.each([
  ['Close the ticket about the printer', 'edit_ticket'],
  ['Get rid of that ticket', 'delete_ticket'],
  ['Find that ticket and erase it', 'delete_ticket'],
  ['How many tickets are there?', 'list_tickets'],
  ['Show my bills', 'list_invoices'],
  [`${'lorem ipsum '.repeat(1_300)} Show the invoices`, 'list_invoices'],
])('message %# puts the implied operation among the first three tools', (message, name) => {
  expect(rankNames(message).names.slice(0, 3)).toContain(name);
});

test('a PATCH outranks the PUT of its path, and an argument that names a user brings the current user', () => {
  const { names } = rankNames('Update the ticket', { omitsFallbacks: true });
  expect(names.indexOf('edit_ticket')).toBeLessThan(names.indexOf('update_ticket'));
  expect(names).toContain('get_me');
});

test('tools without a path are related by their names', () => {
  const page = createPage(
    { name: 'refund_order', inputSchema: createSchema(['order_id']) },
    { name: 'list_orders', permission: 'read', inputSchema: createSchema(['customerId']) },
    { name: 'search_customers', permission: 'read', inputSchema: createSchema(['query']) },
    { name: 'list_products', permission: 'read' },
  );
  const { confident } = createRanker({}, page).rankNames('I want a refund');
  expect(confident).toEqual(['refund_order', 'list_orders', 'search_customers']);
});

test.each(['currency', 'tender', 'ledger', 'accounting'])(
  '"%s" ranks a tool, but not in command mode',
  (word) => {
    expect(rankNames(word, { omitsFallbacks: true }).names).toEqual(['list_invoices']);
    expect(findMatches(word)).toEqual([]);
  },
);

test('a message that matches nothing gets the main tools, searches first', () => {
  const { names, confident } = rankNames('Ada Lovelace');
  expect([confident, names[0], names.length]).toEqual([[], 'search_projects', Object.keys(DESK).length]);
  expect(rankNames('Ada Lovelace', { omitsFallbacks: true }).names).toEqual([]);
});

test.each(['Thanks!', 'Yes, go ahead', 'The second one'])(
  '"%s" keeps the topic, with no confident tool',
  (reply) => {
    const { names, confident } = rankNames(['Show the invoices', reply]);
    expect([names[0], confident]).toEqual(['list_invoices', []]);
  },
);

test('the last message outweighs earlier ones, and its verb applies to their topic', () => {
  expect(rankNames(['Show the invoices', 'And the projects?']).confident[0]).toBe('search_projects');
  expect(rankNames(['Show ticket 4', 'Erase it']).confident).toContain('delete_ticket');
});

test('a hidden tool is not returned as a match, a lookup, a sibling, a fallback or a semantic match', () => {
  const hiddenList = createOperation('GET /projects/{project}/tickets', QUERY, { rule: { signedIn: true } });
  const { names, confident } = createRanker({ ...DESK, list_tickets: hiddenList }).rankNames('List tickets', {
    semanticRanking: ['list_tickets', 'unknown'],
  });
  expect(names).toContain('edit_ticket');
  expect([...names, ...confident]).not.toContain('list_tickets');
});

test('a semantic match gets its lookups, but is not confident', () => {
  const { names, confident } = rankNames('Kommentieren', {
    semanticRanking: ['add_comment'],
    omitsFallbacks: true,
  });
  expect([names, confident]).toEqual([['add_comment', 'list_tickets', 'search_projects'], []]);
});

test('a random path segment is not indexed', () => {
  const ranker = createRanker({ send: createOperation('POST /relay/qzxwVbnm81KpLo27') });
  expect(ranker.rankNames('relay', { omitsFallbacks: true }).names).toEqual(['send']);
  expect(ranker.rankNames('qzxw qzxwVbnm81KpLo27', { omitsFallbacks: true }).names).toEqual([]);
});

test('command mode finds a tool in unspaced text, but leaves an unknown word to the visitor', () => {
  const ranker = createRanker(
    {},
    createPage({ name: 'checkout', title: '提交订单', description: '提交订单' }),
  );
  const isComplete = (query: string) => rankMatches(ranker.findMatches(query), query)[0]?.isComplete;
  expect([isComplete('提交订单'), isComplete('不要提交订单')]).toEqual([true, false]);
});

test('a transaction is deferred while a large catalog is indexed, and a newer snapshot replaces the update', async () => {
  const { search, toolResolver } = createToolServices();
  const record = createHttpRecord({ description: 'A parcel.' });
  const largeSnapshot = createSnapshot(
    Object.fromEntries(Array.from({ length: 3_000 }, (_, index) => [`tool_${index}`, { ...record }])),
  );
  expect(() => search.deferUntilIndexed(largeSnapshot)).toThrow(TransactionDeferral);

  const snapshot = createSnapshot({ tool_0: createHttpRecord({ description: 'A letter.' }) });
  await Promise.all([search.updateIndex(largeSnapshot), search.updateIndex(snapshot)]);
  search.deferUntilIndexed(snapshot);
  const tools = toolResolver.listOfferedCatalogTools(snapshot, GUEST);
  const countMatches = (query: string) => search.findMatches(snapshot, tools, query, 10).length;
  expect([countMatches('parcel'), countMatches('letter')]).toEqual([0, 1]);
});
