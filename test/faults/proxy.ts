import { createHash } from 'node:crypto';
import { request as forward } from 'node:http';
import { pipeline } from 'node:stream';
import { startBackend } from '../support/http.ts';
import { createSeededRandom } from './seeded-random.ts';

const FAULT_RATE = 0.02;

/** A stable address for each visitor, used in X-Forwarded-For only, so that they don't share one address's limits. */
function getVisitorAddress(body: string) {
  const token = /"token":"([^"]+)"/.exec(body)?.[1] ?? '';
  return `192.0.2.${createHash('md5').update(token).digest()[0]}`;
}

/** Sends each request to either server, and loses, repeats or cuts off some of the commands. */
export async function startFaultyProxy(seed: number, getServerUrls: () => string[]) {
  const random = createSeededRandom(seed, 'proxy');
  const counts = { lostRequests: 0, lostReplies: 0, repeatedRequests: 0 };
  const proxy = await startBackend(({ method, url, headers, body }, response) => {
    proxy.received.length = 0;
    headers['x-forwarded-for'] = getVisitorAddress(body);
    const shouldInjectFault = (kind: keyof typeof counts) =>
      url.startsWith('/v1/') && random.drawBoolean(FAULT_RATE) && ++counts[kind];
    const sendUpstream = (onReply) =>
      forward(random.pickItem(getServerUrls()) + url, { method, headers }, onReply).end(body);
    if (shouldInjectFault('lostRequests')) return response.destroy();
    if (url !== '/v1/events' && shouldInjectFault('repeatedRequests'))
      sendUpstream((reply) => reply.resume()).on('error', () => {});
    const upstream = sendUpstream((reply) => {
      if (shouldInjectFault('lostReplies')) return response.destroy();
      pipeline(reply, response.writeHead(reply.statusCode, reply.headers), () => {});
    }).on('error', () => response.destroy());
    response.on('close', () => response.writableFinished || upstream.destroy());
  });
  return { ...proxy, counts };
}
