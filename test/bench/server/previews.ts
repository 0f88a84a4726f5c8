// The time from a call's proposal until its dialog can be confirmed, with an API that answers at once.
import { sendJson, startBackend } from '../../support/http.ts';
import { createVisitor } from '../../support/visitor.ts';
import { waitUntil } from '../../support/wait.ts';
import { startBenchServer } from '../bench-server.ts';
import { formatNumber, measureInterleaved, measureMs, options, reportFigure } from '../figures.ts';

const SAMPLES_PER_RUN = 20;
const INVOICE = { id: 7, number: 'INV-7', total: 120, status: 'paid', customer: { name: 'Customer' } };

export async function runBenchmark() {
  const api = await startBackend((_, response) => sendJson(response, INVOICE));
  const server = await startBenchServer({ SYNCANIX_PRIVATE_HOSTS: api.host });
  const saveTool = (name: string, method: string, fields: object = {}) =>
    server.admin.put(`/tools/${name}`, {
      kind: 'http',
      description: 'Acts on an invoice.',
      parameters: [{ name: 'id', required: true }],
      request: { method, url: `${api.url}/invoices/{id}` },
      ...fields,
    });
  await saveTool('get_invoice', 'GET', { permission: 'read' });
  await saveTool('plain', 'DELETE');
  await saveTool('previewed', 'DELETE', { preview: { tool: 'get_invoice', args: { id: '{{id}}' } } });

  async function measureUntilConfirmable(tool: string, expectedState: string | undefined) {
    const visitor = createVisitor(server.url);
    await visitor.connect();
    const isConfirmable = () => visitor.getCalls().some(({ preview }) => preview?.state === expectedState);
    const durationMs = await measureMs(async () => {
      await visitor.run(tool, { id: '7' });
      await waitUntil(isConfirmable, 5_000, 0);
    });
    await visitor.sendCommand('reset');
    visitor.disconnect();
    return durationMs;
  }

  const { plain, previewed } = await measureInterleaved(
    {
      plain: () => measureUntilConfirmable('plain', undefined),
      previewed: () => measureUntilConfirmable('previewed', 'ready'),
    },
    options.runs * SAMPLES_PER_RUN,
  );
  reportFigure({
    measure: 'From a proposal until Confirm is enabled, with a server-run preview',
    result: `${formatNumber(previewed)} ms`,
    comparison: `without a preview ${formatNumber(plain)} ms`,
    ratio: previewed / plain,
  });
  await server.close();
  await api.close();
}
