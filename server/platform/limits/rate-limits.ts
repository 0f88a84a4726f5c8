import type { IncomingMessage } from 'node:http';
import ipaddr from 'ipaddr.js';
import proxyAddr from 'proxy-addr';
import { RateLimiterMemory, type RateLimiterAbstract } from 'rate-limiter-flexible';
import type { Settings } from '../../../protocol/admin/settings.ts';
import { HEARTBEAT_MS } from '../../../protocol/limits.ts';
import type { Store } from '../database/store.ts';
import { createFieldError, createRateLimitError } from '../errors.ts';
import { createCapacity } from './fair-share.ts';
import type { NotifyOwner } from './limit-alerts.ts';
import { BYTES_PER_POINT } from './pacer.ts';
import { createProxyDetector } from './proxy-detection.ts';
import type { Requester } from './requesters.ts';

/** Per-minute limits on requests and messages, and limits on open streams. Exceeding one throws a 429. */
export interface RateLimits {
  /** The client's IPv4 address or IPv6 /64. X-Forwarded-For is used only from trusted proxies. */
  getClientAddress(request: IncomingMessage): string;
  /** Alerts the owner if an untrusted proxy forwarded `request`. */
  detectUntrustedProxy(request: IncomingMessage): void;
  countRequest(address: string): Promise<void>;
  /** Counts a large body as additional requests. It does not throw: the next `countRequest` does. */
  countBodyBytes(address: string, byteCount: number): Promise<void>;
  /** Counts a command that can start a model request or a call. */
  countMessage(requester: Requester, visitorId: string): Promise<void>;
  /** Counts an open event stream until the returned function is called. */
  acquireStreamSlot(address: string, visitorId: string): () => void;
  /** Charges a quarter of the per-minute request limit, for a request that blocked the server. */
  penalizeAddress(address: string): Promise<void>;
}

interface RateLimitDependencies {
  store: Store;
  getLimits(): Settings['limits'];
  /** `SYNCANIX_TRUSTED_PROXIES`. */
  trustedProxies: string[];
  notifyOwner: NotifyOwner;
}

/** For a limiter that only counts. Its caller compares the count with a limit that can change at run time. */
export const UNLIMITED_POINTS = 2 ** 30;
/** All addresses together may hold this many times `streamsPerAddress`. */
const TOTAL_STREAMS_FACTOR = 4;
/** Each change to a visitor, or to one of their conversations, can wake all of their streams. */
const MAX_STREAMS_PER_VISITOR = 32;

function compileTrustedProxies(proxies: string[]) {
  try {
    return proxyAddr.compile(proxies);
  } catch (error) {
    throw createFieldError('SYNCANIX_TRUSTED_PROXIES', (error as Error).message);
  }
}

async function consumePoint(
  limiter: RateLimiterAbstract,
  key: string,
  limit: number,
  unit: string,
): Promise<void> {
  const { consumedPoints, msBeforeNext } = await limiter.consume(key);
  if (consumedPoints <= limit) return;
  const message = `More than ${limit} ${unit} in a minute. Try again in ${Math.ceil(msBeforeNext / 1000)} s.`;
  throw createRateLimitError(message, msBeforeNext);
}

const createStreamLimitError = (scope: string) =>
  createRateLimitError(`Too many event streams are open ${scope}.`, HEARTBEAT_MS);

export function createRateLimits({
  store,
  getLimits,
  trustedProxies,
  notifyOwner,
}: RateLimitDependencies): RateLimits {
  const isTrustedProxy = compileTrustedProxies(trustedProxies);
  const messageCounter = store.createRateLimiter('messages', UNLIMITED_POINTS, 60);
  // In memory, since it protects the database from request floods.
  const requestCounter = new RateLimiterMemory({ points: UNLIMITED_POINTS, duration: 60 });
  const addressStreams = createCapacity(() => ({
    perKey: getLimits().streamsPerAddress,
    total: TOTAL_STREAMS_FACTOR * getLimits().streamsPerAddress,
  }));
  const visitorStreams = createCapacity(() => ({ perKey: MAX_STREAMS_PER_VISITOR, total: Infinity }));

  return {
    getClientAddress(request) {
      const text = proxyAddr(request, isTrustedProxy) ?? '';
      if (!ipaddr.isValid(text)) return 'unknown';
      const address = ipaddr.process(text);
      // An IPv6 subscriber can use any address of a /64.
      return address instanceof ipaddr.IPv6
        ? new ipaddr.IPv6([...address.parts.slice(0, 4), 0, 0, 0, 0]).toString()
        : address.toString();
    },

    detectUntrustedProxy: createProxyDetector(isTrustedProxy, notifyOwner),

    countRequest: (address) =>
      consumePoint(
        requestCounter,
        address,
        getLimits().requestsPerAddressMinute,
        'requests from this address',
      ),

    async countBodyBytes(address, byteCount) {
      const points = Math.floor(byteCount / BYTES_PER_POINT);
      if (points) await requestCounter.penalty(address, points);
    },

    async countMessage(requester, visitorId) {
      await consumePoint(messageCounter, visitorId, getLimits().messagesPerVisitorMinute, 'messages');
      await consumePoint(
        messageCounter,
        requester,
        getLimits().messagesPerAddressMinute,
        'messages from this address or user',
      );
    },

    acquireStreamSlot(address, visitorId) {
      if (!addressStreams.tryAcquire(address, 1)) throw createStreamLimitError('from this address');
      if (!visitorStreams.tryAcquire(visitorId, 1)) {
        addressStreams.release(address, 1);
        throw createStreamLimitError('for this visitor');
      }
      return () => {
        addressStreams.release(address, 1);
        visitorStreams.release(visitorId, 1);
      };
    },

    async penalizeAddress(address) {
      await requestCounter.penalty(address, Math.ceil(getLimits().requestsPerAddressMinute / 4));
    },
  };
}
