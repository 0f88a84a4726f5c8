// The time of a server-run call with a cached OAuth token, beside one with a fixed key.
import assert from 'node:assert';
import { sendJson, startBackend } from '../../support/http.ts';
import { SERVICE_CLIENT, startIdentityProvider } from '../../support/identity-provider.ts';
import { createVisitor } from '../../support/visitor.ts';
import { waitUntil } from '../../support/wait.ts';
import { startBenchServer } from '../bench-server.ts';
import { formatNumber, measureInterleaved, measureMs, options, reportFigure } from '../figures.ts';

const SAMPLES_PER_RUN = 20;

export async function runBenchmark() {
  const api = await startBackend((_, response) => sendJson(response, { status: 'paid' }));
  const provider = await startIdentityProvider();
  const server = await startBenchServer({ SYNCANIX_PRIVATE_HOSTS: `${api.host},${provider.host}` });
  const connections = {
    bearer: { type: 'bearer', token: 'a-fixed-token' },
    oauth2: { type: 'oauth2', tokenUrl: provider.tokenUrl, ...SERVICE_CLIENT },
  };
  for (const [name, connection] of Object.entries(connections)) {
    await server.admin.put(`/connections/${name}`, connection);
    await server.admin.put(`/tools/${name}`, {
      kind: 'http',
      description: 'Reads an invoice.',
      permission: 'read',
      connection: name,
      request: { method: 'GET', url: `${api.url}/invoice` },
    });
  }

  async function measureCall(tool: string) {
    const visitor = createVisitor(server.url);
    await visitor.connect();
    const durationMs = await measureMs(async () => {
      await visitor.run(tool);
      await waitUntil(() => visitor.getCalls().some(({ state }) => state === 'succeeded'), 5_000, 0);
    });
    visitor.disconnect();
    return durationMs;
  }

  const { bearer, oauth2 } = await measureInterleaved(
    { bearer: () => measureCall('bearer'), oauth2: () => measureCall('oauth2') },
    options.runs * SAMPLES_PER_RUN,
  );
  assert.equal(provider.tokenRequests.length, 1);
  reportFigure({
    measure: 'From a proposal until its result, with a cached OAuth token',
    result: `${formatNumber(oauth2)} ms`,
    comparison: `with a fixed key ${formatNumber(bearer)} ms`,
    ratio: oauth2 / bearer,
  });
  await server.close();
  await Promise.all([api.close(), provider.close()]);
}
