// Low-level clients, for requests that the widget never sends.
import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Visitor } from './visitor.ts';

function getBody({ state: { token, tab, identity, conversation } }: Visitor, fields: object) {
  return JSON.stringify({ token, tab, identity, conversation, ...fields });
}

/** Sends a command with chunked encoding, so without Content-Length. Resolves to the error code, or "ok". */
export function postChunked(visitor: Visitor, name: string, fields: object): Promise<string> {
  const { url, origin, address } = visitor.state;
  return new Promise((resolve) => {
    const outgoing = request(`${url}/v1/${name}`, {
      method: 'POST',
      agent: false,
      headers: { origin, 'transfer-encoding': 'chunked', ...(address && { 'x-forwarded-for': address }) },
    });
    outgoing.on('response', (response) =>
      text(response).then(
        (body) => resolve(JSON.parse(body).error?.code ?? 'ok'),
        () => resolve('connection_reset'),
      ),
    );
    outgoing.on('error', () => resolve('connection_reset'));
    outgoing.end(getBody(visitor, fields));
  });
}

/** Opens an event stream and never reads from it. */
export async function openUnreadStream(visitor: Visitor, after: number) {
  const { url, origin, address = '' } = visitor.state;
  const { hostname, port } = new URL(url);
  const body = getBody(visitor, { after });
  const socket = connect(Number(port), hostname).on('error', () => {});
  await once(socket, 'connect');
  const headers = { host: hostname, origin, 'x-forwarded-for': address, 'content-length': body.length };
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  socket.pause().write(['POST /v1/events HTTP/1.1', ...lines, '', body].join('\r\n'));
  return socket;
}
