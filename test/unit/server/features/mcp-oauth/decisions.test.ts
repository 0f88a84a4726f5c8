import { resolveClientMetadata } from '@modelcontextprotocol/client';
import { expect, test } from 'vitest';
import type { Rule } from '../../../../../protocol/rules.ts';
import { excludeGuests } from '../../../../../server/features/mcp-oauth/attach-grant.ts';
import {
  buildClientMetadata,
  getClientMetadataUrl,
  getRedirectUri,
} from '../../../../../server/features/mcp-oauth/client-metadata.ts';
import type { Provider } from '../../../../../server/features/mcp-oauth/grant.ts';
import { selectScopes } from '../../../../../server/features/mcp-oauth/select-client.ts';

const STAFF_CLAIM: Rule = { claim: 'role', op: 'eq', value: 'staff' };
const STAFF_CONTEXT: Rule = { context: 'role', op: 'eq', value: 'staff' };

test.each<Rule>([
  { signedIn: true },
  STAFF_CLAIM,
  { scopes: ['notes'] },
  { and: [STAFF_CONTEXT, STAFF_CLAIM] },
])('a rule that no guest satisfies is kept: %j', (rule) => expect(excludeGuests(rule)).toBe(rule));

test.each<Rule>([
  STAFF_CONTEXT,
  { or: [STAFF_CLAIM, STAFF_CONTEXT] },
  { claim: 'banned', op: 'exists', value: false },
])('a rule that a guest can satisfy also requires a sign-in: %j', (rule) =>
  expect(excludeGuests(rule)).toEqual({ and: [{ signedIn: true }, rule] }),
);

test('only an https URL with a domain name has a client ID metadata document', () => {
  expect(getClientMetadataUrl('https://chat.example.com')).toBe(
    'https://chat.example.com/client-metadata.json',
  );
  const urls = [
    'http://chat.example.com',
    'https://localhost:8787',
    'https://a.localhost',
    'https://192.0.2.1',
  ];
  expect(urls.filter(getClientMetadataUrl)).toEqual([]);
});

test.each([
  ['https://chat.example.com', 'web'],
  ['https://localhost:8443', 'web'],
  ['http://localhost:8787', 'native'],
])('the public URL %s is registered with the application_type %s', (publicUrl, expectedType) => {
  const provider = { redirectUrl: getRedirectUri(publicUrl), clientMetadata: buildClientMetadata(publicUrl) };
  expect(resolveClientMetadata(provider).application_type).toBe(expectedType);
});

test('offline_access is added to other scopes, if the provider lists it', () => {
  const provider = { metadata: { scopes_supported: ['offline_access'] } } as Provider;
  expect(selectScopes(provider, ['a', 'b', 'a'])).toEqual(['a', 'b', 'offline_access']);
  expect(selectScopes(provider, [])).toEqual([]);
  expect(selectScopes({ issuer: 'https://example.com' }, ['a'])).toEqual(['a']);
});
