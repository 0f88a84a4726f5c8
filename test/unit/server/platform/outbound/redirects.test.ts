import { expect, test } from 'vitest';
import { getNextHop, type Hop } from '../../../../../server/platform/outbound/redirects.ts';

const createHop = (method: string): Hop => ({
  method,
  url: new URL('https://a.example/start'),
  headers: new Headers({ 'content-type': 'text/plain', 'x-api-key': 'secret' }),
  body: Uint8Array.of(1),
  isCrossOrigin: false,
  redirectCount: 0,
});
const createRedirect = (status: number, location: string) =>
  new Response(null, { status, headers: { location } });

test.each([
  [301, 'POST', 'POST'],
  [302, 'POST', 'GET'],
  [302, 'PUT', 'PUT'],
  [303, 'PUT', 'GET'],
  [307, 'POST', 'POST'],
])('after status %i, %s continues as %s', (status, method, expectedMethod) => {
  const hop = getNextHop(createHop(method), createRedirect(status, '/next'));
  const keepsBody = expectedMethod !== 'GET';
  expect(hop).toMatchObject({ method: expectedMethod, redirectCount: 1, isCrossOrigin: false });
  expect([!!hop.body, hop.headers.has('content-type')]).toEqual([keepsBody, keepsBody]);
  expect(hop.headers.get('x-api-key')).toBe('secret');
});

test('a chain that leaves its origin drops credentials, and stays cross-origin', () => {
  const secondHop = getNextHop(createHop('POST'), createRedirect(307, 'https://b.example/'));
  expect([...secondHop.headers.keys()]).toEqual(['content-type']);
  expect(getNextHop(secondHop, createRedirect(307, '/next'))).toMatchObject({
    isCrossOrigin: true,
    redirectCount: 2,
  });
});
