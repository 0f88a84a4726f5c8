import type { ServerResponse } from 'node:http';
import { afterAll, beforeEach, onTestFinished } from 'vitest';
import type { Tables } from '../../../../../server/platform/database/tables.ts';
import { sendJson, startBackend, type ReceivedRequest } from '../../../../support/http.ts';
import { SERVICE_CLIENT, startIdentityProvider } from '../../../../support/identity-provider.ts';
import { createMockMcpServer } from '../../../../support/mcp.ts';
import { startModel } from '../../../../support/model.ts';
import { startTestServer, type TestServer } from '../../../../support/server.ts';
import { waitForCallEnd } from '../../../../support/tools.ts';
import { createVisitor } from '../../../../support/visitor.ts';

type RequestHandler = (request: ReceivedRequest, response: ServerResponse) => unknown;

/**
 * Starts a provider, an API that verifies its tokens, and a server, for all the tests of a file. Each test begins
 * with a new `oauth2` connection `crm`, and the tool `create_lead`, which uses it.
 */
export async function startOAuthFixture() {
  const provider = await startIdentityProvider();
  const mcp = createMockMcpServer();
  const apiBehavior: { handle?: RequestHandler } = {};
  const api = await startBackend(async (request, response) => {
    if (apiBehavior.handle) return apiBehavior.handle(request, response);
    const claims = await provider.verifyBearer(request.headers.authorization);
    if (!claims) return sendJson(response, { error: 'invalid_token' }, 401);
    if (request.url === '/mcp') return mcp.handleRequest(request, response);
    return sendJson(response, { claims, echo: request.headers.authorization });
  });
  const model = await startModel();
  const server = await startTestServer({
    env: { ...model.env, SYNCANIX_PRIVATE_HOSTS: `${api.host},${provider.host}` },
  });
  const { admin } = server;
  const { store } = server.services;

  const saveConnection = (overrides: object = {}) =>
    admin.put('/connections/crm', {
      type: 'oauth2',
      tokenUrl: provider.tokenUrl,
      ...SERVICE_CLIENT,
      origins: [api.url],
      ...overrides,
    });
  const saveTool = (overrides: object = {}, name = 'create_lead') =>
    admin.put(`/tools/${name}`, {
      kind: 'http',
      description: 'Creates a lead.',
      mode: 'auto',
      connection: 'crm',
      request: { method: 'POST', url: `${api.url}/leads` },
      ...overrides,
    });

  beforeEach(async () => {
    Object.assign(provider.behavior, { accessTokenSeconds: 3_600, intercept: undefined });
    apiBehavior.handle = undefined;
    await saveConnection();
    await saveTool();
    for (const log of [api.received, provider.requests, provider.tokenRequests]) log.length = 0;
  });
  afterAll(async () => {
    await server.close();
    await Promise.all([api.close(), provider.close(), model.close()]);
  });

  async function connectVisitor() {
    const visitor = createVisitor(server.url);
    onTestFinished(visitor.disconnect);
    await visitor.connect();
    return visitor;
  }

  return {
    server,
    admin,
    api,
    apiBehavior,
    provider,
    mcp,
    model,
    saveConnection,
    saveTool,
    connectVisitor,
    testTool: (name = 'create_lead', target: TestServer = server) => target.admin.post(`/tools/${name}/test`),
    countTokenRequests: () => provider.requests.filter((request) => request === 'POST /token').length,
    listTokenRows: () => store.db.selectFrom('connection_tokens').selectAll().execute(),

    /** Runs a tool as a new visitor, and resolves to the ended call as that visitor sees it. */
    async runCall(name = 'create_lead') {
      const visitor = await connectVisitor();
      return waitForCallEnd(visitor, await visitor.run(name));
    },

    /** Stands in for the passing of time, or for another server. */
    async updateTokenRows(columns: Partial<Tables['connection_tokens']>) {
      await store.db.updateTable('connection_tokens').set(columns).execute();
      store.publish('connections');
    },

    /** Holds the provider's replies until `release` is called. `arrival` resolves with the first request. */
    holdProvider() {
      const [arrived, released] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
      provider.behavior.intercept = () => {
        arrived.resolve();
        return released.promise;
      };
      onTestFinished(() => released.resolve());
      return { arrival: arrived.promise, release: released.resolve };
    },
  };
}
