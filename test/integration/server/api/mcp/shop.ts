import { closeAfterTest, startAssistant } from '../../../../support/assistant.ts';
import { sendJson, startBackend } from '../../../../support/http.ts';
import { connectMcp } from '../../../../support/mcp-client.ts';

export const CONFIRM = { action: 'accept', content: { confirm: true } };

/** Starts a server with the MCP surface enabled, and one tool per mode on a mock backend that records its requests. */
export async function startShop(env: object = {}, otherHosts: string[] = []) {
  const backend = closeAfterTest(
    await startBackend(({ url }, response) =>
      sendJson(response, { url }, url.startsWith('/broken') ? 500 : 200),
    ),
  );
  const assistant = await startAssistant({
    model: false,
    env: { SYNCANIX_PRIVATE_HOSTS: [backend.host, ...otherHosts].join(), ...env },
  });
  const addTool = (name: string, permission: string, overrides: object = {}) =>
    assistant.admin.put(`/tools/${name}`, {
      kind: 'http',
      description: `Does ${name}.`,
      permission,
      parameters: [{ name: 'order_id', type: 'integer' }, { name: 'note' }],
      request: {
        method: permission === 'read' ? 'GET' : 'POST',
        url: `${backend.url}/${name}`,
        query: { customer: '{{user.id}}' },
      },
      ...overrides,
    });
  await addTool('orders', 'read');
  await addTool('rename', 'write');
  await addTool('refund', 'financial', { rule: { scopes: ['refunds'] } });
  await assistant.admin.patch('/settings', {
    mcp: { enabled: true, authorizationServer: 'https://id.example.com' },
  });

  const connect = async (claims: object, options?: Parameters<typeof connectMcp>[2]) =>
    closeAfterTest(await connectMcp(assistant.server, claims, options));
  return { ...assistant, backend, addTool, connect };
}
