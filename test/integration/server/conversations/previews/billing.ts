import type { ServerResponse } from 'node:http';
import { afterAll, onTestFinished } from 'vitest';
import { sendJson, startBackend } from '../../../../support/http.ts';
import { startModel } from '../../../../support/model.ts';
import { startTestServer } from '../../../../support/server.ts';
import { createVisitor, type Visitor } from '../../../../support/visitor.ts';
import { waitUntil } from '../../../../support/wait.ts';

export const createInvoice = (id: string) => ({
  number: `INV-${id}`,
  total: 120,
  customer: { name: `Customer ${id}` },
  internal_note: 'unmapped',
});

/**
 * Starts one server and a mock billing API for a test file. The API answers `GET /invoices/ID` with `createInvoice`,
 * except that it holds the response for an ID that starts with `held`, and has no invoice `missing`.
 */
export async function startBilling() {
  const heldResponses = new Map<string, ServerResponse>();
  const api = await startBackend(({ method, url }, response) => {
    const id = url.split('/').at(-1)!;
    if (method !== 'GET') return sendJson(response, { isRefunded: true });
    if (id.startsWith('held')) return heldResponses.set(id, response);
    return id === 'missing' ? sendJson(response, {}, 404) : sendJson(response, createInvoice(id));
  });
  const model = await startModel();
  const server = await startTestServer({ env: { ...model.env, SYNCANIX_PRIVATE_HOSTS: api.host } });
  afterAll(async () => {
    await server.close();
    await Promise.all([api.close(), model.close()]);
  });
  const { admin } = server;
  await admin.patch('/settings', {
    mcp: { enabled: true, authorizationServer: 'https://id.example.com' },
    limits: { messagesPerVisitorMinute: 1_000, messagesPerAddressMinute: 10_000 },
  });
  let toolCount = 0;

  /** Saves a read and a write that it previews, under new names. */
  async function addTools(writeFields: object = {}, readFields: object = {}) {
    toolCount++;
    const [read, write] = [`get_invoice_${toolCount}`, `refund_${toolCount}`];
    await admin.put(`/tools/${read}`, {
      kind: 'http',
      description: 'Gets an invoice.',
      permission: 'read',
      parameters: [{ name: 'id', required: true }],
      request: { method: 'GET', url: `${api.url}/${read}/{id}` },
      output: ['number', 'total', 'customer.name'],
      ...readFields,
    });
    await admin.put(`/tools/${write}`, {
      kind: 'http',
      title: 'Refund',
      description: 'Refunds an invoice.',
      parameters: [
        { name: 'invoice', required: true },
        { name: 'amount', type: 'number' },
      ],
      request: { method: 'POST', url: `${api.url}/${write}/{invoice}` },
      preview: { tool: read, args: { id: '{{invoice}}' }, fields: ['number', 'total', 'internal_note'] },
      confirm: 'Refund {{amount}} to {{preview.customer.name}}?',
      ...writeFields,
    });
    return { read, write };
  }

  return {
    api,
    model,
    server,
    admin,
    addTools,
    listRequests: (tool: string) => api.received.filter(({ url }) => url.startsWith(`/${tool}/`)),
    /** Resolves to the calls of `tool`, newest first. */
    listCalls: async (tool: string): Promise<any[]> => (await admin.get(`/calls?tool=${tool}`)).items,
    async releaseResponse(id: string, body: unknown = createInvoice(id)) {
      sendJson(await waitUntil(() => heldResponses.get(id)), body);
    },
    async visit(options: object = {}) {
      const visitor = createVisitor(server.url, options);
      onTestFinished(visitor.disconnect);
      await visitor.connect();
      return visitor;
    },
  };
}

/** Resolves to `call` once the visitor's event stream shows its preview in `state`. */
export const waitForPreview = (visitor: Visitor, call: { id: string; version?: number }, state: string) =>
  waitUntil(() =>
    visitor
      .getCalls()
      .find(
        ({ id, preview, version = 0 }) =>
          id === call.id && preview?.state === state && version >= (call.version ?? 0),
      ),
  );
