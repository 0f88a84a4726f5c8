// Syncanix as an MCP client. For each scenario, the suite starts a mock MCP server and runs a command. That command
// passes the scenario to this process, which operates a real Syncanix server through its admin API.
import { once } from 'node:events';
import { startBackend } from '../support/http.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { runScenario } from './client-scenario.ts';
import { runSuite, SUITE_TIMEOUT_MS, type ScenarioResult, type SuiteRun } from './suite.ts';

/** Gives the client ID that the scenario `auth/basic-cimd` expects. No request is sent to it. */
const PUBLIC_URL = 'https://conformance-test.local';

async function startSyncanix(ports: number[]): Promise<TestServer> {
  const hosts = ports.map((port) => `localhost:${port}`);
  const server = await startTestServer({
    env: { SYNCANIX_PRIVATE_HOSTS: hosts.join(), SYNCANIX_PUBLIC_URL: PUBLIC_URL },
  });
  // Some scenarios name public hosts in their metadata. No request may reach those.
  await server.admin.patch('/settings', { outboundDomains: ['localhost'] });
  return server;
}

export async function testClientRole(run: SuiteRun): Promise<ScenarioResult[]> {
  let syncanix: Promise<TestServer> | undefined;
  const commandServer = await startBackend(async ({ body }, response) => {
    const { name, url, context } = Object.fromEntries(new URLSearchParams(body));
    const { admin } = await syncanix!;
    // Many scenarios expect the client to stop with an error, so only the suite's checks decide the outcome.
    const log = await runScenario(admin, { name, url, context: JSON.parse(context || '{}') }).catch(String);
    response.end(log);
  });
  // The suite runs this in a shell, and appends the mock server's URL.
  const command = `sh -c 'curl -sS --noproxy "*" ${commandServer.url} --data-urlencode "url=$0" --data-urlencode "name=$MCP_CONFORMANCE_SCENARIO" --data-urlencode "context=$MCP_CONFORMANCE_CONTEXT"'`;
  try {
    return await runSuite(run, ['--command', command, '--timeout', `${SUITE_TIMEOUT_MS}`], (child) => {
      syncanix = once(child, 'message').then(([ports]) => startSyncanix(ports));
    });
  } finally {
    await commandServer.close();
    await (await syncanix)?.close();
  }
}
