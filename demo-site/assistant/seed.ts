import type { ConnectionView } from '../../protocol/admin/connections.ts';
import { McpServer, type McpServerView } from '../../protocol/admin/mcp-servers.ts';
import type { SettingsPatch, SettingsView } from '../../protocol/admin/settings.ts';
import type { ToolView } from '../../protocol/admin/tools.ts';
import { SUGGESTED_PROMPTS } from '../store/products.ts';
import type { Secrets } from '../store/shop.ts';
import type { AdminApi } from './admin-api.ts';
import { BROWSER_RUN_TOOLS, CONNECTION_NAME, createServerRunTools } from './tools.ts';

const putConnection = (admin: AdminApi, origin: string, secrets: Secrets) =>
  admin.send('PUT', `/connections/${CONNECTION_NAME}`, {
    type: 'bearer',
    token: secrets.apiKey,
    origins: [origin],
  });

async function putTools(admin: AdminApi, tools: Record<string, object>) {
  for (const [name, tool] of Object.entries(tools)) await admin.send('PUT', `/tools/${name}`, tool);
}

async function installCatalog(admin: AdminApi, origin: string, secrets: Secrets) {
  await admin.send('PATCH', '/settings', {
    identitySecret: secrets.identity,
    signingSecret: secrets.signing,
    assistant: {
      name: 'Kiln & Kettle',
      greeting: 'Hello! I can fill your cart, check stock and track an order.',
      instructions:
        'You help visitors of Kiln & Kettle, a small pottery shop. Be brief and friendly. ' +
        'Orders need an account: ask a guest to sign in on the Account page, and never quote a status code.',
      suggestions: SUGGESTED_PROMPTS,
    },
  } satisfies SettingsPatch);
  await putTools(admin, BROWSER_RUN_TOOLS);
  await admin.send('PUT', '/mcp-servers/warehouse', { url: '/mcp', listUrl: `${origin}/mcp` });
  await admin.send('POST', '/mcp-servers/warehouse/import', { tools: ['check_stock'] });
  await putConnection(admin, origin, secrets);
  await putTools(admin, createServerRunTools(origin));
}

/** Replaces `oldOrigin` in the settings, the connection, the tools and the MCP servers, and keeps all other edits. */
async function updateShopOrigin(admin: AdminApi, oldOrigin: string, newOrigin: string, secrets: Secrets) {
  const rewriteUrl = (url: string) =>
    `${url}/`.startsWith(`${oldOrigin}/`) ? newOrigin + url.slice(oldOrigin.length) : url;
  const { allowedOrigins } = await admin.send<SettingsView>('GET', '/settings');
  if (allowedOrigins.includes(oldOrigin))
    await admin.send('PATCH', '/settings', { allowedOrigins: allowedOrigins.map(rewriteUrl) });
  await putConnection(admin, newOrigin, secrets);
  for (const tool of await admin.list<ToolView>('/tools')) {
    if (tool.kind === 'http' && rewriteUrl(tool.request.url) !== tool.request.url)
      await admin.send('PATCH', `/tools/${tool.name}`, {
        request: { ...tool.request, url: rewriteUrl(tool.request.url) },
      });
  }
  for (const server of await admin.list<McpServerView>('/mcp-servers')) {
    const urls = { url: rewriteUrl(server.url), listUrl: server.listUrl && rewriteUrl(server.listUrl) };
    if (urls.url !== server.url || urls.listUrl !== server.listUrl)
      await admin.send('PUT', `/mcp-servers/${server.name}`, {
        ...McpServer.strip().parse(server),
        ...urls,
      });
  }
}

/**
 * Installs the shop's settings and tools on a new server. If the shop's connection exists, an earlier start has
 * done that, and only the origin is updated, since the port may have changed.
 */
export async function seedServer(admin: AdminApi, origin: string, secrets: Secrets): Promise<void> {
  const connections = await admin.list<ConnectionView>('/connections');
  const previousOrigins = connections.find(({ name }) => name === CONNECTION_NAME)?.origins;
  if (!previousOrigins) await installCatalog(admin, origin, secrets);
  else if (previousOrigins[0] && !previousOrigins.includes(origin))
    await updateShopOrigin(admin, previousOrigins[0], origin, secrets);
}
