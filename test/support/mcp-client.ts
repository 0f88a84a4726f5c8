import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { signToken } from './server.ts';

export const MCP_REVISIONS = ['2026-07-28', '2025-11-25'];

interface McpClientOptions {
  revision?: string;
  /** Answers elicitation requests. Without it, the client does not declare the elicitation capability. */
  elicit?: (question: any) => any;
  fetch?: typeof fetch;
}

/** Connects the official MCP client to the MCP endpoint of `server`, with a token for `claims`. */
export async function connectMcp(
  server: { url: string; services: { publicUrl: string } },
  claims: object,
  { revision = MCP_REVISIONS[0], elicit, fetch }: McpClientOptions = {},
) {
  const token = await signToken({ aud: `${server.services.publicUrl}/mcp`, ...claims });
  const client = new Client(
    { name: 'test', version: '1' },
    {
      capabilities: elicit ? { elicitation: { form: {} } } : {},
      ...(revision === MCP_REVISIONS[0] && { versionNegotiation: { mode: 'auto' } }),
    },
  );
  if (elicit) client.setRequestHandler('elicitation/create', ({ params }) => elicit(params));
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { requestInit, fetch }),
  );

  /** Resolves to the call's `id` and `state`, the result's `text`, and the confirmation `link` in that text, if any. */
  async function callTool(name: string, args: Record<string, unknown> = {}) {
    const { content, isError, _meta }: any = await client.callTool({ name, arguments: args });
    const { text } = content[0];
    return { ..._meta?.['syncanix/call'], text, isError, link: /http\S+\/mcp\/confirm\S+/.exec(text)?.[0] };
  }

  return {
    client,
    token,
    call: callTool,
    getOutcome: ({ id }: { id: string }) => callTool('get-call-outcome', { call: id }),
    listToolNames: async () => (await client.listTools()).tools.map(({ name }) => name),
    close: () => client.close(),
  };
}
