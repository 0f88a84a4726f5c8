import type { IncomingMessage } from 'node:http';
import ipaddr from 'ipaddr.js';
import proxyAddr from 'proxy-addr';
import { isPublicAddress } from '../outbound/addresses.ts';
import type { NotifyOwner } from './limit-alerts.ts';

/** Any client can send the header, so a public peer counts as a proxy only after this many consecutive requests. */
const MIN_PUBLIC_PEER_REQUESTS = 200;

/** Returns a function that alerts the owner when requests are forwarded by a proxy that `isTrusted` rejects. */
export function createProxyDetector(
  isTrusted: (address: string, index: number) => boolean,
  notifyOwner: NotifyOwner,
): (request: IncomingMessage) => void {
  let consecutiveCount = 0;
  return (request) => {
    const hops = request.headers['x-forwarded-for'] ? proxyAddr.all(request) : [];
    const untrustedAddress = hops.slice(0, -1).find((address, index) => !isTrusted(address, index));
    consecutiveCount = untrustedAddress ? consecutiveCount + 1 : 0;
    if (!untrustedAddress || !ipaddr.isValid(untrustedAddress)) return;
    const proxyAddress = ipaddr.process(untrustedAddress).toString();
    if (isPublicAddress(proxyAddress) && consecutiveCount < MIN_PUBLIC_PEER_REQUESTS) return;
    notifyOwner(
      'untrusted_proxy',
      `Requests are forwarded by ${proxyAddress}, which is not a trusted proxy, so all guests behind it share the limits of one address. If ${proxyAddress} is your proxy, add it to SYNCANIX_TRUSTED_PROXIES and restart.`,
      { proxyAddress },
    );
  };
}
