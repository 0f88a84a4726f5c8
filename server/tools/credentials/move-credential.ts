import { ConnectionInput } from '../../../protocol/admin/connections.ts';
import type { McpServer } from '../../../protocol/admin/mcp-servers.ts';
import { buildConnectionInput, suggestConnectionName } from '../../../tool-runtime/credentials/connection.ts';
import { findMovableCredential } from '../../../tool-runtime/credentials/records.ts';
import type { Slot } from '../../../tool-runtime/credentials/slots.ts';
import { decodeComponent } from '../../../tool-runtime/http/template/url.ts';
import type { HttpTool } from '../../../protocol/tools/http.ts';
import type { Tool } from '../../../protocol/tools/tool.ts';
import type { Draft } from '../../catalog/draft.ts';
import { createFieldError } from '../../platform/errors.ts';
import type { Vault } from '../../platform/secrets/vault.ts';
import { saveConnection } from './save-connection.ts';

const createNotMovableError = (): Error =>
  createFieldError(
    'moveCredential',
    'This needs a full URL, a credential in a header or the query, and neither a connection nor forwardToken',
  );

function removeQueryParameter(url: string, name: string): string {
  return url.replace(/\?([^#]*)/, (_, search: string) => {
    const remaining = search.split('&').filter((pair) => decodeComponent(pair.split('=')[0] ?? '') !== name);
    return remaining.length ? `?${remaining.join('&')}` : '';
  });
}

function removeFromRequest(request: HttpTool['request'], slot: Slot): HttpTool['request'] {
  if (slot.field === 'request.url') return { ...request, url: removeQueryParameter(request.url, slot.name) };
  const key = slot.in === 'header' ? 'headers' : 'query';
  const { [slot.name]: _removed, ...remaining } = request[key];
  return { ...request, [key]: remaining };
}

/** Creates a connection for the credential in `slot`, bound to its origin, and returns the fields that use it. */
function createConnection(draft: Draft, vault: Vault, slot: Slot): { connection: string; runsOn: null } {
  const input = ConnectionInput.safeParse({
    ...buildConnectionInput(slot.in === 'header' ? 'header' : 'query', slot.name, slot.decodedValue),
    origins: [slot.origin],
  });
  if (!input.success)
    throw createFieldError(slot.field, 'A connection takes only printable ASCII on one line');
  const connection = suggestConnectionName(slot.origin, [...draft.current.connections.keys()]);
  saveConnection(draft, vault, connection, input.data);
  return { connection, runsOn: null };
}

/** Moves the first inline credential of `tool` into a new connection. The returned tool runs on the server. */
export function moveToolCredential(draft: Draft, vault: Vault, tool: Tool): HttpTool {
  const slot = tool.kind === 'http' && findMovableCredential('tools', tool);
  if (!slot) throw createNotMovableError();
  return { ...tool, ...createConnection(draft, vault, slot), request: removeFromRequest(tool.request, slot) };
}

/** Moves the first credential in the query of `server.url`, or else in its headers, into a new connection. */
export function moveMcpServerCredential(draft: Draft, vault: Vault, server: McpServer): McpServer {
  const slot = findMovableCredential('mcpServers', server);
  if (!slot) throw createNotMovableError();
  const moved = { ...server, ...createConnection(draft, vault, slot) };
  if (slot.in === 'query') return { ...moved, url: removeQueryParameter(server.url, slot.name) };
  const { [slot.name]: _removed, ...headers } = server.headers ?? {};
  return { ...moved, headers };
}
