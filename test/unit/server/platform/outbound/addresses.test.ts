import { expect, test } from 'vitest';
import { isAllowedDomain, isPublicAddress } from '../../../../../server/platform/outbound/addresses.ts';

const splitWords = (text: string) => text.trim().split(/\s+/);

test('isPublicAddress accepts only globally routable unicast addresses', () => {
  const nonPublicAddresses = splitWords(`
    0.0.0.0 10.0.0.1 100.64.0.1 127.0.0.1 127.255.255.254 169.254.169.254 168.63.129.16 172.16.0.1 172.31.255.255
    192.0.0.1 192.0.2.1 192.168.0.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 ::10.0.0.1 ::ffff:127.0.0.1 ::ffff:a00:1 64:ff9b::a00:1 64:ff9b:1::1 100::1 2001::1 2001:db8::1 2002:a00:1::1
    fc00::1 fd00::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1 localhost`);
  expect(nonPublicAddresses.filter(isPublicAddress)).toEqual([]);
  const publicAddresses = splitWords(
    '1.1.1.1 100.128.0.1 172.15.255.255 172.32.0.1 2606:4700::1111 64:ff9b::101:101',
  );
  expect(publicAddresses.filter(isPublicAddress)).toEqual(publicAddresses);
});

test('a listed domain matches exactly, and a wildcard matches only its subdomains', () => {
  const hosts = splitWords(
    'shop.example SHOP.example. a.shop.example myshop.example shop.example.other api.example a.api.example b.a.api.example myapi.example',
  );
  const filterAllowedHosts = (domains: string[]) =>
    hosts.filter((host) => isAllowedDomain(domains, new URL(`https://${host}:8443/`)));
  expect(filterAllowedHosts(['shop.example', '*.api.example'])).toEqual(
    splitWords('shop.example SHOP.example. a.api.example b.a.api.example'),
  );
  expect(filterAllowedHosts([])).toEqual(hosts);
});
