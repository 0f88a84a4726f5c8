import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';

export interface ReceivedRequest {
  method: string;
  url: string;
  headers: IncomingMessage['headers'];
  body: string;
}

/** Starts a loopback HTTP server that records its requests. `host` has the format of SYNCANIX_PRIVATE_HOSTS. */
export async function startBackend(
  handleRequest: (request: ReceivedRequest, response: ServerResponse) => unknown,
) {
  const received: ReceivedRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const body = await buffer(incoming).catch(() => undefined);
    if (!body) return;
    const request = {
      method: incoming.method!,
      url: incoming.url!,
      headers: incoming.headers,
      body: body.toString(),
    };
    received.push(request);
    await handleRequest(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as { port: number }).port}`;
  return {
    host,
    url: `http://${host}`,
    received,
    async close() {
      server.close().closeAllConnections();
    },
  };
}

export const sendJson = (response: ServerResponse, body: unknown, status = 200): ServerResponse =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
