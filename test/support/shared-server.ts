import { afterAll, beforeEach, onTestFinished } from 'vitest';
import { sendJson, startBackend } from './http.ts';
import { startModel } from './model.ts';
import { signToken, startTestServer } from './server.ts';
import { createVisitor } from './visitor.ts';

/** Starts one server, mock model and mock API for all the tests of a file. */
export async function startSharedServer() {
  const model = await startModel();
  const api = await startBackend((_, response) => sendJson(response, {}));
  const server = await startTestServer({ env: { ...model.env, SYNCANIX_PRIVATE_HOSTS: api.host } });
  await server.admin.patch('/settings', {
    mcp: { enabled: true, authorizationServer: 'https://id.example.com' },
    webMcp: true,
  });
  beforeEach(() => {
    api.received.length = 0;
  });
  afterAll(async () => {
    await server.close();
    await Promise.all([api.close(), model.close()]);
  });

  /** Connects a visitor with a token for `claims`, or a guest if it is null. */
  async function visitAs(claims: Record<string, unknown> | null, options: object = {}) {
    const visitor = createVisitor(server.url, {
      identity: claims ? await signToken(claims) : undefined,
      ...options,
    });
    onTestFinished(visitor.disconnect);
    await visitor.connect();
    return visitor;
  }

  return { server, admin: server.admin, api, model, visitAs };
}
