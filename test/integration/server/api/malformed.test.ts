import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { commandSchemas } from '../../../../protocol/wire/commands.ts';
import { createAdminRoutes } from '../../../../server/api/admin/routes/index.ts';
import { createAbility, startAssistant } from '../../../support/assistant.ts';
import {
  VALID_INPUT_SCHEMA,
  VALID_RULE,
  anyValue,
  edgeCaseValue,
  replaceOneMember,
} from '../../../support/malformed-values.ts';
import { ADMIN_TOKEN } from '../../../support/server.ts';
import { createVisitor, createId } from '../../../support/visitor.ts';

const UNLIMITED = {
  limits: { messagesPerVisitorMinute: 1e6, messagesPerAddressMinute: 1e6, requestsPerAddressMinute: 1e6 },
};

const expectNoErrorLogs = (server) =>
  expect(server.logs.filter((line) => JSON.parse(line).level >= 50)).toEqual([]);

test.each([true, false])(
  'no malformed widget command causes a 5xx (with a model: %s)',
  { timeout: 180_000 },
  async (hasModel) => {
    const { server, admin } = await startAssistant(hasModel ? {} : { model: false });
    await admin.patch('/settings', UNLIMITED);
    for (const [name, commandSchema] of Object.entries(commandSchemas)) {
      const visitor = createVisitor(server.url, {
        abilities: [
          createAbility('note', { inputSchema: VALID_INPUT_SCHEMA, title: 'Note', timeoutMs: 1_000 }),
        ],
        context: { a: 1 },
      });
      const call = await visitor.run('note', { size: 'big' });
      const { token, tab, conversation, page } = visitor.state;
      const validBody = commandSchema.parse({
        token,
        tab,
        conversation,
        page,
        call: call.id,
        id: createId(),
        claimant: createId(),
        text: 'big note',
        query: 'note 2',
        tool: 'note',
        args: { size: 'big' },
        via: 'command',
        answer: 'confirm',
        after: 1,
        before: 9,
        poll: true,
        outcome: { state: 'failed', result: 'r' },
      });
      await fc.assert(
        fc.asyncProperty(replaceOneMember({ ...validBody, identity: undefined }), async (body) => {
          const reply = await visitor.request(name, {
            ...body,
            poll: true,
            ...(body.id === validBody.id && { id: createId() }),
          });
          expect(reply.status, server.logs.at(-1)).toBeLessThan(500);
          if (reply.status !== 200) expect(reply.body.error.message).toBeTruthy();
        }),
        { seed: 1, numRuns: 50, endOnFailure: true },
      );
    }
    expectNoErrorLogs(server);
  },
);

test('no malformed request to an admin route causes a 5xx', { timeout: 180_000 }, async () => {
  const { server, admin } = await startAssistant();
  // Blocks any URL in a mutated body, so that no DNS lookup or request is made.
  const outboundRestriction = { outboundDomains: ['nowhere.invalid'] };
  const { version: _, ...settings } = await admin.patch('/settings', outboundRestriction);
  const tool = {
    kind: 'http',
    description: 'd',
    rule: VALID_RULE,
    parameters: [{ name: 'a', type: 'string', required: true }],
    output: ['a[].b'],
    request: {
      method: 'POST',
      url: '/x/{a}',
      headers: { h: '{{a}}' },
      query: { q: '{{a}}' },
      body: { b: '{{a}}' },
    },
  };
  const document = JSON.stringify({ openapi: '3.1.0', info: {}, paths: { '/a': { get: {} } } });
  const samples = [
    settings,
    tool,
    { args: { a: 'b' } },
    { names: ['known'], action: 'enable' },
    { claims: { a: 1 }, context: { b: 2 } },
    { type: 'bearer', token: 'a-token' },
    { url: '/mcp' },
    { name: 'api', document, baseUrl: '/api' },
    { email: 'approver@example.com', role: 'approver' },
    { note: 'n' },
  ];

  for (const route of createAdminRoutes(server.services).filter(({ path }) => path !== '/events')) {
    await admin.put('/tools/known', tool);
    const validSamples = samples.filter(
      (sample) => (route.documentedBody ?? route.body)?.safeParse(sample).success,
    );
    const body = fc.oneof(
      anyValue,
      ...(route.path === '/settings' ? [settings] : validSamples).map((sample) => ({
        arbitrary: replaceOneMember(sample),
        weight: 6,
      })),
    );
    const keys = Object.keys(route.query?.shape ?? { unused: 0 });
    const query = fc.dictionary(fc.constantFrom(...keys), edgeCaseValue.map(String), {
      maxKeys: route.query ? 2 : 0,
    });
    const name = fc.oneof(
      fc.constant('known'),
      fc.constantFrom('%00', '%', '%ED%A0%80', '__proto__', 'constructor', 'x'.repeat(300)),
    );
    await fc.assert(
      fc.asyncProperty(name, query, body, async (param, search, value) => {
        const path = `${route.path.replace(/:\w+/g, param)}?${new URLSearchParams(search)}`;
        const requestBody =
          route.path === '/settings' && value?.outboundDomains ? { ...value, ...outboundRestriction } : value;
        const reply = await admin.request(
          route.method,
          path,
          route.method === 'GET' ? undefined : requestBody,
        );
        expect(reply.status, `${route.method} ${path} ${server.logs.at(-1)}`).toBeLessThan(500);
      }),
      { seed: 1, numRuns: route.body ? 60 : 15, endOnFailure: true },
    );
  }
  expectNoErrorLogs(server);
});

test.each(['{', '\u0000', '['.repeat(100_000), `${'['.repeat(50_000)}${']'.repeat(50_000)}`, 'null'])(
  'a body that is not a JSON object is rejected with a 400: %#',
  async (body) => {
    const { server } = await startAssistant();
    const headers = { origin: 'http://localhost', authorization: `Bearer ${ADMIN_TOKEN}` };
    for (const [method, path] of [
      ['POST', '/v1/send'],
      ['PATCH', '/api/settings'],
    ])
      expect((await fetch(server.url + path, { method, headers, body })).status).toBe(400);
  },
);
