import ipaddr from 'ipaddr.js';

/** All of IPv6's global unicast space. It excludes the forms that embed an IPv4 address. */
const GLOBAL_V6 = ipaddr.parseCIDR('2000::/3');
/** The prefix through which an IPv6-only network reaches IPv4 addresses. */
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');
/** The address of Azure's host services, which is in public space. */
const AZURE_HOST = '168.63.129.16';

/** Whether `text` is a globally routable unicast IP address. */
export function isPublicAddress(text: string): boolean {
  if (!ipaddr.isValid(text)) return false;
  const address = ipaddr.parse(text);
  if (address.kind() === 'ipv4') return address.range() === 'unicast' && address.toString() !== AZURE_HOST;
  if (address.match(NAT64)) return isPublicAddress(address.toByteArray().slice(12).join('.'));
  return address.range() === 'unicast' && address.match(GLOBAL_V6);
}

/** An empty list allows any host. `*.example.com` covers every subdomain, and not example.com itself. */
export function isAllowedDomain(domains: readonly string[], { hostname }: URL): boolean {
  const host = hostname.replace(/\.$/, '');
  const matchesHost = (domain: string) =>
    domain.startsWith('*.') ? host.endsWith(domain.slice(1)) : host === domain;
  return !domains.length || domains.some(matchesHost);
}

/** The `host:port` form that SYNCANIX_PRIVATE_HOSTS uses. */
export const formatHostAndPort = ({ hostname, port, protocol }: URL): string =>
  `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
