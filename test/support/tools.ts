import type { ServerResponse } from 'node:http';
import { isOpenState } from '../../protocol/calls.ts';
import { closeAfterTest, startAssistant } from './assistant.ts';
import { sendJson, startBackend, type ReceivedRequest } from './http.ts';
import { waitUntil } from './wait.ts';

type RequestHandler = (request: ReceivedRequest, response: ServerResponse) => unknown;

export const createParameters = (...names: string[]) => names.map((name) => ({ name }));

/** Resolves to the call `id` once it has a final state on the visitor's event stream. */
export const waitForCallEnd = (visitor: any, { id }: { id: string }) =>
  waitUntil(() => visitor.getCalls().find((call: any) => call.id === id && !isOpenState(call.state)));

/** Starts a mock API, and an assistant that may reach it and the backends in `others`, for the current Vitest test. */
export async function startWithApi(
  handleRequest: RequestHandler = (_, response) => sendJson(response, {}),
  { others: otherBackends = [], ...options }: any = {},
) {
  const api = closeAfterTest(await startBackend(handleRequest));
  const hosts = [api, ...otherBackends].map(({ host }) => host).join();
  const assistant = await startAssistant({
    ...options,
    env: { SYNCANIX_PRIVATE_HOSTS: hosts, ...options.env },
  });
  const { admin } = assistant;

  /** Returns an HTTP tool that needs no confirmation. A `url` that starts with "/" is on the mock API. */
  const defineTool = ({
    url = '/',
    method = 'GET',
    headers,
    query,
    body,
    styles,
    ...overrides
  }: any = {}) => ({
    kind: 'http',
    description: 'A tool.',
    mode: 'auto',
    request: { method, url: url.startsWith('/') ? api.url + url : url, headers, query, body, styles },
    ...overrides,
  });

  return {
    ...assistant,
    api,
    defineTool,
    saveTool: (name: string, tool?: object) => admin.put(`/tools/${name}`, defineTool(tool)),
    /** Runs a console test of a tool without saving it. */
    testUnsavedTool: (tool?: object, args: object = {}, overrides: object = {}) =>
      admin.post('/tools/trial/test', { tool: defineTool(tool), args, ...overrides }),
  };
}
