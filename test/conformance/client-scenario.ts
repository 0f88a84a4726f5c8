import type { OfferedTool } from '../../protocol/admin/mcp-servers.ts';
import type { TestServer } from '../support/server.ts';
import { addClientCredentials, createAuthorizingRequest } from './authorization.ts';

type Admin = TestServer['admin'];

interface ToolCall {
  name: string;
  arguments: object;
}

export interface Scenario {
  name: string;
  /** The URL of the suite's mock MCP server. */
  url: string;
  context: { toolCalls?: ToolCall[]; client_id?: string; client_secret?: string };
}

/** The calls that a scenario prescribes, or else one call of each tool. */
function listToolCalls({ context }: Scenario, tools: OfferedTool[]): ToolCall[] {
  const argumentsByName: Record<string, object> = {
    valid_tool: { region: 'north' },
    add_numbers: { a: 2, b: 3 },
    json_schema_2020_12_tool: { email: 'ada@example.com' },
    json_schema_echo: { schema: tools.find(({ name }) => name === 'json_schema_2020_12_tool')?.inputSchema },
  };
  return context.toolCalls ?? tools.map(({ name }) => ({ name, arguments: argumentsByName[name] ?? {} }));
}

/** Adds the scenario's MCP server, imports every tool that can be imported, and calls them. Returns a log. */
export async function runScenario(admin: Admin, scenario: Scenario): Promise<string> {
  const serverName = scenario.name.replaceAll('/', '-');
  const path = `/mcp-servers/${serverName}`;
  const connection = scenario.name === 'auth/client-credentials-basic' ? serverName : null;
  if (connection) await addClientCredentials(admin, connection, scenario);
  await admin.put(path, { url: scenario.url, connection });
  const sendRequest = createAuthorizingRequest(admin, path, scenario);

  const listing = await sendRequest('GET', `${path}/tools`);
  if (listing.status !== 200) return listing.text;
  const tools: OfferedTool[] = listing.body.items.filter(({ problem }) => !problem);
  const imported = await sendRequest('POST', `${path}/import`, { tools: tools.map(({ name }) => name) });
  if (imported.status !== 200) return imported.text;
  const log: string[] = [];
  for (const call of listToolCalls(scenario, tools)) {
    const toolName = imported.body.added[tools.findIndex(({ name }) => name === call.name)];
    // Its elicitation is sent on a stream that Syncanix does not open, so the call can only time out.
    if (call.name === 'test_client_elicitation_defaults')
      await admin.patch(`/tools/${toolName}`, { timeoutMs: 1_000 });
    // Syncanix validates arguments, and the suite gives null for a boolean that it expects to be omitted.
    const args = Object.fromEntries(Object.entries(call.arguments).filter(([, value]) => value !== null));
    const { body } = await sendRequest('POST', `/tools/${toolName}/test`, { args });
    log.push(`${call.name}: ${body.modelSees ?? JSON.stringify(body)}`);
  }
  return log.join('\n');
}
