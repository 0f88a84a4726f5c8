import type { LookupAddress } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import { Agent, buildConnector } from 'undici';
import { isPublicAddress } from './addresses.ts';
import { OutboundError, createOutboundRefusedError, createUnreachableError } from './errors.ts';

export type HostResolver = (hostname: string) => Promise<LookupAddress[]>;

export const createPrivateAddressError = (host: string): OutboundError =>
  createOutboundRefusedError(
    `${host} is not a public address. To allow it, add it to SYNCANIX_PRIVATE_HOSTS as host:port.`,
  );

/** Whether the URL's host is a non-public IP address, for which no DNS lookup is made. */
export function isPrivateLiteral({ hostname }: URL): boolean {
  const address = hostname.replace(/^\[|\]$/g, '');
  return !!isIP(address) && !isPublicAddress(address);
}

/** The socket connects to exactly the addresses that were checked, which prevents DNS rebinding. */
export function createAgent(resolveHost: HostResolver, { publicOnly }: { publicOnly: boolean }): Agent {
  const lookupHost: LookupFunction = (hostname, _options, done) => {
    resolveHost(hostname).then(
      (addresses) => {
        const isAllowed = !publicOnly || addresses.every(({ address }) => isPublicAddress(address));
        if (isAllowed) done(null, addresses);
        else done(createPrivateAddressError(hostname), []);
      },
      (error: Error) => done(error, []),
    );
  };
  // With HTTP/2, many visitors' calls would share one connection, and its loss would make all outcomes unknown.
  const connect = buildConnector({ lookup: lookupHost, autoSelectFamily: true, allowH2: false });

  return new Agent({
    allowH2: false,
    // Each caller sets its own timeout.
    headersTimeout: 0,
    bodyTimeout: 0,
    connect: (target, done) =>
      connect(target, (error, socket) => {
        if (!error) return done(null, socket);
        const cause = error as NodeJS.ErrnoException;
        done(
          error instanceof OutboundError
            ? error
            : createUnreachableError(target.host ?? target.hostname, cause, true),
          null,
        );
      }),
  });
}
