import { request, type IncomingMessage, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { startSite, test as base, type Site } from '../../support/browser.ts';
import { startBackend, type ReceivedRequest } from '../../support/http.ts';

interface ProxyControls {
  /** The URL of the upstream server. */
  target: string;
  /** The open responses to `/v1/events`. */
  streams: Set<ServerResponse>;
  /** Withholds each response until it is complete, as some proxies do. */
  isBuffering: boolean;
  /** Called before each request is forwarded. If it returns or resolves to a truthy value, the request is not. */
  intercept?: (received: ReceivedRequest, response: ServerResponse) => unknown;
  /** Replaces each event of the streams that are opened while it is set. */
  rewriteEvent?: (event: any) => object;
}

export type Proxy = ProxyControls &
  Awaited<ReturnType<typeof startBackend>> & {
    /** The parsed bodies of the requests to `/v1/<name>`, oldest first. */
    getCommandBodies(name: string): any[];
  };

async function* rewriteEvents(source: IncomingMessage, rewriteEvent: (event: any) => object) {
  let partialLine = '';
  for await (const chunk of source.setEncoding('utf8')) {
    const lines = `${partialLine}${chunk}`.split('\n');
    partialLine = lines.pop()!;
    for (const line of lines)
      yield line.startsWith('data:')
        ? `data: ${JSON.stringify(rewriteEvent(JSON.parse(line.slice(5))))}\n`
        : `${line}\n`;
  }
}

async function startProxy(target: string): Promise<Proxy> {
  const controls: ProxyControls = { target, streams: new Set(), isBuffering: false };
  const backend = await startBackend(async (received, response) => {
    if (await controls.intercept?.(received, response)) return;
    const { method, url, headers, body } = received;
    const isEventStream = url === '/v1/events';
    const upstreamRequest = request(
      controls.target + url,
      { method, headers, agent: false },
      async (upstreamResponse) => {
        upstreamResponse.on('error', () => response.destroy());
        const bufferedBody = controls.isBuffering && (await buffer(upstreamResponse).catch(() => undefined));
        response.writeHead(upstreamResponse.statusCode!, upstreamResponse.headers);
        if (controls.isBuffering) response.end(bufferedBody);
        else if (isEventStream && controls.rewriteEvent && upstreamResponse.statusCode === 200)
          await pipeline(rewriteEvents(upstreamResponse, controls.rewriteEvent), response).catch(() =>
            response.destroy(),
          );
        else upstreamResponse.pipe(response);
      },
    );
    upstreamRequest.on('error', () => response.destroy()).end(body);
    if (isEventStream) controls.streams.add(response);
    response.on('close', () => {
      controls.streams.delete(response);
      upstreamRequest.destroy();
    });
  });
  const getCommandBodies = (name: string) =>
    backend.received.filter(({ url }) => url === `/v1/${name}`).map(({ body }) => JSON.parse(body));
  return Object.assign(controls, backend, { getCommandBodies });
}

/** Ends `response` with CORS allowed, and returns it, so that `intercept` can return the result. */
export const sendResponse = (
  response: ServerResponse,
  status: number,
  contentType = 'text/plain',
  body = '',
): ServerResponse =>
  response.writeHead(status, { 'content-type': contentType, 'access-control-allow-origin': '*' }).end(body);

export const toNextBuild = (text: string): string => text.replaceAll('assets/', 'assets/next/');

/** Serves the same build under other file names, as after an upgrade, and responds 404 to the old names. */
export function serveNextBuild(wire: Proxy): void {
  wire.intercept = async ({ url }, response) => {
    if (url.startsWith('/v1/')) return false;
    if (url.startsWith('/assets/') && !url.startsWith('/assets/next/')) return sendResponse(response, 404);
    const upstreamResponse = await fetch(wire.target + url.replace('/next/', '/'));
    return sendResponse(
      response,
      200,
      'text/javascript; charset=utf-8',
      toNextBuild(await upstreamResponse.text()),
    );
  };
}

/** The site loads the widget through the proxy `wire`, which records every request of the page and the worker. */
export const test = base.extend<{ wire: Proxy; site: Site }>({
  async wire({ server }, use) {
    const wire = await startProxy(server.url);
    await use(wire);
    await wire.close();
  },
  async site({ wire }, use) {
    const site = await startSite(wire.url);
    await use(site);
    await site.close();
  },
});
