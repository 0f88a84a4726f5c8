import { closeAfterTest, startAssistant } from './assistant.ts';
import { sendJson, startBackend } from './http.ts';

/** Starts a server, and a mock API for its OpenAPI imports. The API serves `files` by path. */
export async function startImporter() {
  const files = new Map<string, string | Uint8Array>();
  const api = closeAfterTest(
    await startBackend(({ url }, response) =>
      files.has(url)
        ? response.end(files.get(url))
        : sendJson(response, { ok: true }, url.endsWith('.yaml') ? 404 : 200),
    ),
  );
  const assistant = await startAssistant({ env: { SYNCANIX_PRIVATE_HOSTS: api.host } });
  const { admin, server } = assistant;
  const createImportBody = (document: object | string, options: object) => ({
    name: 'shop',
    document: typeof document === 'string' ? document : JSON.stringify(document),
    baseUrl: api.url,
    ...options,
  });

  return {
    ...assistant,
    api,
    files,
    importDocument: (document: object | string, options = {}) =>
      admin.post('/openapi', createImportBody(document, options)),
    getImportError: async (document: object | string, options = {}) =>
      (await admin.request('POST', '/openapi', createImportBody(document, options))).body.error,
    getTool: (name: string): any => server.services.catalog.current.tools.get(name),
    /** Runs the tool `name` as a console test, and resolves to the request that the API received. */
    async runTool(name: string, args: object) {
      const requestCount = api.received.length;
      const result = await admin.post(`/tools/${name}/test`, { args });
      if (api.received.length === requestCount)
        throw new Error(`Tool "${name}" sent no request: ${JSON.stringify(result)}`);
      return api.received.at(-1)!;
    },
  };
}
