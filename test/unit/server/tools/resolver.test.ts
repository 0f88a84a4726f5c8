import { expect, test } from 'vitest';
import { Tool } from '../../../../protocol/tools/tool.ts';
import { createHttpRecord, createPage, createSnapshot, createToolServices, GUEST } from './fixture.ts';

const { toolResolver } = createToolServices();
const listNames = (tools: { name: string }[]): string[] => tools.map(({ name }) => name);

test('catalog tools are listed before abilities, each sorted by name', () => {
  const snapshot = createSnapshot({ z: createHttpRecord(), m: createHttpRecord() });
  const page = createPage({ name: 'b' }, { name: 'a' });
  expect(listNames(toolResolver.listTools(snapshot, page))).toEqual(['m', 'z', 'a', 'b']);
});

test('a catalog tool shadows an ability of the same name', () => {
  const snapshot = createSnapshot({ order: createHttpRecord() });
  const page = createPage({ name: 'order' });
  expect(toolResolver.findTool(snapshot, page, 'order')?.kind).toBe('http');
  expect(toolResolver.listTools(snapshot, page)).toHaveLength(1);
});

test('the last registration of an ability wins', () => {
  const page = createPage({ name: 'a', description: 'First' }, { name: 'a', description: 'Last' });
  expect(toolResolver.findTool(createSnapshot(), page, 'a')?.description).toBe('Last');
  expect(toolResolver.listTools(createSnapshot(), page)).toMatchObject([{ description: 'Last' }]);
});

test('a hidden tool can be found, but is not offered', () => {
  const snapshot = createSnapshot({
    orders: createHttpRecord({ rule: { signedIn: true } }),
    scroll: Tool.parse({ kind: 'ability', enabled: false }),
  });
  const page = createPage({ name: 'scroll' }, { name: 'zoom' });
  expect(listNames(toolResolver.listOfferedTools(snapshot, page, GUEST))).toEqual(['zoom']);
  expect(toolResolver.findTool(snapshot, page, 'scroll')).toMatchObject({ enabled: false });
});

test('a built-in tool is not among the site’s tools', () => {
  const snapshot = createSnapshot();
  expect(toolResolver.findBuiltInTool(snapshot, undefined, 'search-tools')?.name).toBe('search-tools');
  expect(toolResolver.findTool(snapshot, undefined, 'search-tools')).toBeUndefined();
  expect(toolResolver.listOfferedTools(snapshot, undefined, GUEST)).toEqual([]);
});

test.each([
  [{ enabled: false, permission: 'admin', title: 'Other' }, false, false],
  [{ description: 'Other.' }, true, false],
  [{ request: { method: 'GET', url: '/y' } }, true, true],
])('the edit %j changes the fingerprint: %s, and the request fingerprint: %s', (edit, ...expectedChanges) => {
  const before = toolResolver.resolveRemoteTool(createSnapshot(), 'order', createHttpRecord());
  const after = toolResolver.resolveRemoteTool(createSnapshot(), 'order', createHttpRecord(edit));
  expect([
    before.getFingerprint() !== after.getFingerprint(),
    before.getRequestFingerprint!() !== after.getRequestFingerprint!(),
  ]).toEqual(expectedChanges);
});

test('a catalog tool’s executor is bound to its record', () => {
  const { executor } = toolResolver.resolveRemoteTool(createSnapshot(), 'order', createHttpRecord());
  const invocation = {
    args: {},
    callId: 'call',
    conversationId: 'chat',
    user: null,
    snapshot: createSnapshot(),
  };
  expect(executor.buildBrowserRequest(invocation).work).toMatchObject({
    request: { url: '/x', headers: { 'idempotency-key': 'call' } },
  });
});

test('visitors with the same policy outcome share one list of offered catalog tools', () => {
  const snapshot = createSnapshot({
    admin: createHttpRecord({ rule: { claim: 'role', op: 'eq', value: 'admin' } }),
    admin_disabled: createHttpRecord({ enabled: false, rule: { claim: 'role', op: 'eq', value: 'admin' } }),
    open: createHttpRecord(),
    own: createHttpRecord({ forwardToken: true }),
  });
  const listOffered = (claims: Record<string, unknown> | null) =>
    toolResolver.listOfferedCatalogTools(snapshot, { claims, context: {} });
  expect([null, { role: 'user' }, { role: 'admin' }].map((claims) => listNames(listOffered(claims)))).toEqual(
    [['open'], ['open', 'own'], ['admin', 'open', 'own']],
  );
  expect(listOffered({ role: 'editor' })).toBe(listOffered({ role: 'user' }));
});
