import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { McpServer } from '../../../../protocol/admin/mcp-servers.ts';
import { ImportedApi } from '../../../../protocol/admin/openapi.ts';
import type { JsonObject } from '../../../../protocol/json.ts';
import { Tool } from '../../../../protocol/tools/tool.ts';
import { createDraft, type Draft } from '../../../../server/catalog/draft.ts';
import type { Snapshot } from '../../../../server/catalog/snapshot.ts';
import { validateInheritance } from '../../../../server/tools/inheritance/validate-inheritance.ts';
import { getRunCount } from '../../../support/property-runs.ts';
import { createHttpRecord, createSnapshot, createToolServices, GUEST } from './fixture.ts';

const { toolResolver } = createToolServices();
const TEXT = { type: 'string' };
const SECRET = 'sk_live_4eC39HqLyjWDarjt';

const createSchema = (properties: object, overrides = {}) => ({ type: 'object', properties, ...overrides });

const createMember = (inputSchema: object, request: object = {}, overrides = {}) =>
  createHttpRecord({
    source: 'shop',
    inputSchema,
    request: { method: 'POST', url: '/x', ...request },
    ...overrides,
  });

const createMcpMember = (inputSchema: object) =>
  Tool.parse({ kind: 'mcp', source: 'shop', url: '/mcp', remoteName: 'x', description: '', inputSchema });

/** A catalog in which the import and the MCP server "shop" both have `settings`. */
const createCatalog = (tools: Record<string, Tool>, settings: object): Snapshot => ({
  ...createSnapshot(tools),
  apis: new Map([['shop', ImportedApi.parse(settings)]]),
  mcpServers: new Map([['shop', McpServer.strip().parse({ url: '/mcp', ...settings })]]),
});

function resolveMember(record: Tool, settings: object) {
  const snapshot = createCatalog({ x: record }, settings);
  const tool = toolResolver.listRemoteTools(snapshot)[0]!;
  const buildRequest = (args: JsonObject = {}, user = '7', claims: JsonObject = {}): any =>
    tool.executor.buildBrowserRequest({ args, user, claims, snapshot, callId: 'c', conversationId: 'c' })
      .work;
  return { tool, buildRequest };
}

describe('membership', () => {
  const listOfferedNames = (snapshot: Snapshot, claims: JsonObject | null = null) =>
    toolResolver.listOfferedTools(snapshot, undefined, { ...GUEST, claims }).map(({ name }) => name);

  test('both the source’s rule and the tool’s own must be true', () => {
    const snapshot = createCatalog(
      {
        a: createMember({}),
        b: createMember({}, {}, { rule: { scopes: ['b'] } }),
        other: createHttpRecord(),
      },
      { rule: { claim: 'plan', op: 'eq', value: 'pro' } },
    );
    expect(listOfferedNames(snapshot, { scope: 'b' })).toEqual(['other']);
    expect(listOfferedNames(snapshot, { plan: 'pro' })).toEqual(['a', 'other']);
    expect(listOfferedNames(snapshot, { plan: 'pro', scope: 'b' })).toEqual(['a', 'b', 'other']);
  });

  test('an import and an MCP server of one name keep their own rules', () => {
    const tools = { http: createMember({}), mcp: createMcpMember({}) };
    const open = createCatalog(tools, {});
    const restricted = createCatalog(tools, { rule: { signedIn: true } });
    expect(listOfferedNames({ ...open, apis: restricted.apis })).toEqual(['mcp']);
    expect(listOfferedNames({ ...open, mcpServers: restricted.mcpServers })).toEqual(['http']);
  });

  test('a tool that the import lists inherits without `source`', () => {
    const settings = { rule: { signedIn: true }, tools: { a: { operation: 'GET /x', digest: '' } } };
    expect(listOfferedNames(createCatalog({ a: createHttpRecord() }, settings))).toEqual([]);
  });

  test('only a header or a bound value that applies changes the fingerprints', () => {
    for (const record of [
      createMember(createSchema({ org: TEXT })),
      createMcpMember(createSchema({ org: TEXT })),
    ]) {
      const getFingerprints = (settings: object) => {
        const { tool } = resolveMember(record, settings);
        return [tool.getFingerprint(), tool.getRequestFingerprint!()];
      };
      expect(getFingerprints({ rule: { signedIn: true }, boundArguments: { other: 1 } })).toEqual(
        getFingerprints({}),
      );
      const variants = [
        {},
        ...['a', 'b'].flatMap((org) => [{ headers: { org } }, { boundArguments: { org } }]),
      ];
      expect(new Set(variants.flatMap(getFingerprints)).size).toBe(2 * variants.length);
    }
  });
});

describe('bound arguments', () => {
  const boundArguments = { org_id: '{{user.claims.org}}' };

  test('every location and alias is bound, and leaves the schema', () => {
    const names = ['org_id', 'query_org_id', 'header', 'body_org_id', 'title'];
    const { tool, buildRequest } = resolveMember(
      createMember(createSchema(Object.fromEntries(names.map((name) => [name, TEXT])), { required: names }), {
        url: '/{org_id}',
        query: { ORG_ID: '{{query_org_id}}' },
        headers: { 'Org-Id': '{{header}}' },
        body: { org_id: '{{body_org_id}}', title: '{{title}}' },
      }),
      { boundArguments },
    );
    expect(tool.inputSchema).toEqual(createSchema({ title: TEXT }, { required: ['title'] }));
    expect(tool).toMatchObject({ needsUser: true, requiredClaims: ['org'] });
    expect(buildRequest({ title: 't', body_org_id: 'other' }, '7', { org: 'acme' }).request).toMatchObject({
      url: '/acme?ORG_ID=acme',
      headers: { 'org-id': 'acme' },
      body: '{"org_id":"acme","title":"t"}',
    });
  });

  test('a name matches in each case style, but a leading underscore counts', () => {
    const schema = createSchema({ orgId: TEXT, OrgID: TEXT, _org_id: TEXT }, { additionalProperties: true });
    const { tool, buildRequest } = resolveMember(createMember(schema), {
      boundArguments: { org_id: 'acme' },
    });
    expect(Object.keys(tool.inputSchema.properties!)).toEqual(['_org_id']);
    expect(JSON.parse(buildRequest().request.body)).toEqual({ orgId: 'acme', OrgID: 'acme' });
    expect(() => buildRequest({ orgid: 'other' })).toThrow('Omit it');
  });

  test('a field of a whole-body argument is bound, in each variant of its schema', () => {
    const body = {
      anyOf: [createSchema({ org_id: TEXT, a: TEXT }), createSchema({ org_id: TEXT, b: TEXT })],
    };
    const { tool, buildRequest } = resolveMember(createMember(createSchema({ body }), { body: '{{body}}' }), {
      boundArguments: { org_id: 'acme' },
    });
    expect(JSON.stringify(tool.inputSchema)).not.toContain('org_id');
    expect(buildRequest({ body: { a: 'x' } }).request.body).toBe('{"a":"x","org_id":"acme"}');
    expect(buildRequest().request.body).toBe('{"org_id":"acme"}');
    expect(() => buildRequest({ body: { Org_Id: 'other' } })).toThrow('Omit it');
    expect(() => buildRequest({ body: [{ org_id: 'other' }] })).toThrow('must be an object');
  });

  test('an MCP argument behind `$ref` is bound, and the stored schema is unchanged', () => {
    const schema = {
      $ref: '#/$defs/input',
      $defs: { input: createSchema({ org_id: TEXT }, { required: ['org_id'] }) },
    };
    const { tool, buildRequest } = resolveMember(createMcpMember(schema), { boundArguments });
    expect(JSON.stringify(tool.inputSchema)).not.toContain('org_id');
    const request = buildRequest({}, '7', { org: 'acme' });
    expect(request.args).toEqual({ org_id: 'acme' });
    expect(request.inputSchema.$defs.input.required).toEqual(['org_id']);
  });

  test('a bound argument is not suggested for the next page', () => {
    const record = createMember(createSchema({ page: TEXT, limit: TEXT }), { method: 'GET' });
    const { argumentSlots } = resolveMember(record, { boundArguments: { limit: 20 } }).buildRequest();
    expect(argumentSlots).toMatchObject([{ name: 'page' }]);
  });

  test('a tool without the argument needs no user', () => {
    const { tool, buildRequest } = resolveMember(createMcpMember(createSchema({ q: TEXT })), {
      boundArguments,
    });
    expect(tool).toMatchObject({ needsUser: false, requiredClaims: [] });
    expect(buildRequest({ q: 'x' }).args).toEqual({ q: 'x' });
  });

  test('an open schema accepts no spelling of a bound name', async () => {
    const { tool } = resolveMember(createMcpMember({ type: 'object' }), { boundArguments });
    const spelling = fc
      .tuple(
        fc.mixedCase(fc.constant('org')),
        fc.constantFrom('_', '-', '.', ' '),
        fc.mixedCase(fc.constant('id')),
        fc.constantFrom('', '[]', '[0]', ' '),
      )
      .map((parts) => parts.join(''));
    await fc.assert(
      fc.asyncProperty(spelling, async (name) => {
        expect(() => tool.binding!.assertNotSupplied({ [name]: 'other' })).toThrow('Omit it');
      }),
      { seed: 1, numRuns: getRunCount(50) },
    );
  });

  test.each([
    [{ type: 'integer' }, '42', '42'],
    [{ type: 'integer' }, '9007199254740993', '9007199254740993'],
    [{ type: ['number', 'null'] }, '1.5', '1.5'],
    [{ type: 'boolean' }, 'false', 'false'],
    [{ anyOf: [{ type: 'integer' }, TEXT] }, '42', '"42"'],
    [{ type: 'array', items: { type: 'integer' } }, '42', '[42]'],
    [{}, '42', '"42"'],
    [{ type: 'integer' }, '007', undefined],
    [{ type: 'integer' }, '1e3', undefined],
    [{ type: 'object' }, '42', undefined],
  ])('for the schema %j, the user %s is sent as %s', (schema, user, expected) => {
    const { buildRequest } = resolveMember(createMember(createSchema({ id: schema })), {
      boundArguments: { id: '{{user.id}}' },
    });
    if (expected) expect(buildRequest({}, user).request.body).toBe(`{"id":${expected}}`);
    else expect(() => buildRequest({}, user)).toThrow('type');
  });
});

describe('headers', () => {
  test('a header replaces the tool’s own, with the argument that only filled it', () => {
    const { tool, buildRequest } = resolveMember(
      createMember(createSchema({ tenant: TEXT, q: TEXT }), { headers: { x_tenant: '{{tenant}}' } }),
      { headers: { 'X-Tenant': 'user-{{user.id}}' } },
    );
    expect(tool.inputSchema).toEqual(createSchema({ q: TEXT }));
    const { headers, body } = buildRequest({ tenant: 'other', q: 'x' }).request;
    expect([headers['x-tenant'], headers.x_tenant, body]).toEqual(['user-7', undefined, '{"q":"x"}']);
  });

  test('MCP calls with different header values get different sessions', () => {
    const { buildRequest } = resolveMember(createMcpMember({}), {
      headers: { 'X-Org': '{{user.claims.org}}' },
    });
    const [first, second] = ['a', 'b'].map((org) => buildRequest({}, '7', { org }));
    expect(first.headers['x-org']).toBe('a');
    expect(first.session).not.toBe(second.session);
    expect(() => buildRequest({}, '7', { org: 'a\r\nX-Admin: 1' })).toThrow('one line');
  });

  test('a stored credential is never put in a browser request', () => {
    for (const record of [
      createMember(createSchema({ token: TEXT })),
      createMcpMember(createSchema({ token: TEXT })),
    ])
      for (const settings of [{ headers: { 'X-Key': SECRET } }, { boundArguments: { token: SECRET } }])
        expect(() => resolveMember(record, settings).buildRequest()).toThrow('not sent');
  });
});

describe('validation', () => {
  const member = createMember(createSchema({ org: TEXT, id: { type: 'integer' } }));

  function validateEdit(settings: object, edit: (draft: Draft) => void): void {
    const draft = createDraft(createCatalog({ x: member, mcp: createMcpMember({}) }, settings));
    edit(draft);
    validateInheritance(draft);
  }

  test.each([
    [{ boundArguments: { ogr: 'a' } }, 'boundArguments.ogr: No tool'],
    [{ boundArguments: { id: 'a' } }, 'boundArguments.id: The value does not have the type'],
    [{ boundArguments: { org: 'a', Org: 'b' } }, 'same name'],
    [{ boundArguments: { org: '{{context.org}}' } }, '{{context.org}} is not available'],
    [{ boundArguments: { org: SECRET } }, 'Must not hold a credential'],
    [{ headers: { A: '{{org}}' } }, '{{org}} is not available'],
    [{ headers: { A: '{{user.claims.jti}}' } }, 'is not available'],
    [{ headers: { Host: 'a' } }, 'Syncanix sets'],
    [{ headers: { 'Content-Type': 'a' } }, 'Syncanix sets'],
    [{ headers: { 'a b': 'a' } }, 'Not a header name'],
    [{ headers: { A: 'a\nb' } }, 'one line'],
    [{ headers: { Origin: 'a' } }, 'The browser sets'],
    [{ headers: { 'X-Key': SECRET } }, 'headers.X-Key: Must not hold a credential'],
  ])('%j is refused', (settings, message) => {
    expect(() => validateEdit({}, (draft) => draft.put('apis', 'shop', ImportedApi.parse(settings)))).toThrow(
      message,
    );
  });

  test('a tool can’t leave its source, by an edit or by the source’s removal', () => {
    const rule = { signedIn: true };
    const detachedTool = { ...createMcpMember({}), source: null };
    expect(() => validateEdit({ rule }, (draft) => draft.put('tools', 'mcp', detachedTool))).toThrow(
      'would lose',
    );
    expect(() => validateEdit({ rule }, (draft) => draft.remove('apis', 'shop'))).toThrow('would lose');
    expect(() =>
      validateEdit({ rule }, (draft) => draft.put('apis', 'shop', ImportedApi.parse({}))),
    ).not.toThrow();
  });

  test('renaming a bound argument is refused unless the tool is disabled', () => {
    const renameArgument = (enabled: boolean) => () =>
      validateEdit({ boundArguments: { org: 'a' } }, (draft) =>
        draft.put('tools', 'x', createMember(createSchema({ team: TEXT }), {}, { enabled })),
      );
    expect(renameArgument(true)).toThrow('gains "team"');
    expect(renameArgument(false)).not.toThrow();
  });
});
