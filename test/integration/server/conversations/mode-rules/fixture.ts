// One server for all the tests of a file. Each test saves tools under names of its own.
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { sendJson, startBackend } from '../../../../support/http.ts';
import { createMockMcpServer } from '../../../../support/mcp.ts';
import { startModel } from '../../../../support/model.ts';
import { startTestServer } from '../../../../support/server.ts';
import { createVisitor } from '../../../../support/visitor.ts';

export const AMOUNT_SCHEMA = { type: 'object', properties: { amount: { type: 'number' } } };

/** With `permission: 'financial'`, the other amounts go to staff. */
export const MODE_RULES = [
  { when: { arg: 'amount', op: 'gt', value: 1_000 }, mode: 'never' },
  { when: { arg: 'amount', op: 'lt', value: 10 }, mode: 'auto' },
  { when: { arg: 'amount', op: 'lt', value: 50 }, mode: 'visitor' },
];

async function startServers(hasModel: boolean) {
  const mcp = createMockMcpServer();
  const api = await startBackend((request, response) =>
    request.url === '/mcp' ? mcp.handleRequest(request, response) : sendJson(response, { ok: true }),
  );
  const model = await startModel();
  const server = await startTestServer({
    env: {
      ...(hasModel && model.env),
      SYNCANIX_PRIVATE_HOSTS: api.host,
      SYNCANIX_TRUSTED_PROXIES: 'loopback',
    },
  });
  const { admin } = server;
  let visitorCount = 0;

  function defineTool(name: string, kind: string): object {
    if (kind === 'ability') return {};
    const definition = { description: 'Refunds an amount.', inputSchema: AMOUNT_SCHEMA };
    return kind === 'mcp'
      ? { ...definition, url: `${api.url}/mcp`, remoteName: name }
      : { ...definition, request: { method: 'POST', url: `${api.url}/${name}` } };
  }

  return {
    api,
    model,
    server,
    admin,
    /** Saves a financial tool with `MODE_RULES`. */
    saveTool: (name: string, { kind = 'http', ...fields }: any = {}) =>
      admin.put(`/tools/${name}`, {
        kind,
        ...defineTool(name, kind),
        permission: 'financial',
        modeRules: MODE_RULES,
        ...fields,
      }),
    /** Lists the bodies that the HTTP tool `name` has sent. */
    listBodies: (name: string) =>
      api.received.filter(({ url }) => url === `/${name}`).map(({ body }) => body),
    /** Connects a visitor with an address, and so with limits, of their own. */
    async visit(options: object = {}) {
      const visitor = createVisitor(server.url, { address: `192.0.2.${++visitorCount}`, ...options });
      onTestFinished(visitor.disconnect);
      await visitor.connect();
      return visitor;
    },
  };
}

/** Returns an object that is filled in before the first test of the file. */
export function useSharedServer({
  hasModel,
}: {
  hasModel: boolean;
}): Awaited<ReturnType<typeof startServers>> {
  const fixture = {} as Awaited<ReturnType<typeof startServers>>;
  beforeAll(async () => {
    Object.assign(fixture, await startServers(hasModel));
  });
  afterAll(async () => {
    for (const resource of [fixture.server, fixture.api, fixture.model]) await resource.close();
  });
  return fixture;
}
