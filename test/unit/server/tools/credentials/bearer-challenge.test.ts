import { expect, test } from 'vitest';
import { parseBearerChallenge } from '../../../../../server/tools/credentials/bearer-challenge.ts';
import {
  applyMissingScopes,
  EMPTY_TOKEN_STATE,
} from '../../../../../server/tools/credentials/tokens/token-state.ts';

const parseHeader = (header: string, status = 401) =>
  parseBearerChallenge(new Response(null, { status, headers: { 'www-authenticate': header } }));

test.each([
  ['Bearer', []],
  ['bearer scope=read', ['read']],
  ['Basic realm="a", Bearer realm="b", scope="read  write"', ['read', 'write']],
  ['Bearer error_description="needs scope=\\"admin\\"", scope="read"', ['read']],
  ['Bearer required_scope="admin"', []],
  ['Bearer scope="read", DPoP scope="admin"', ['read']],
])('%s has the scopes %j', (header, scopes) => {
  expect(parseHeader(header)?.scopes).toEqual(scopes);
});

test('only a 401 or a 403 with the Bearer scheme is a challenge', () => {
  expect([parseHeader('Basic realm="Bearer"'), parseHeader('Bearer', 200)]).toEqual([undefined, undefined]);
  expect(parseHeader('Bearer error="insufficient_scope"', 403)?.isInsufficientScope).toBe(true);
  expect(parseHeader('Bearer error="invalid_token"', 403)?.isInsufficientScope).toBe(false);
});

test('an invalid metadata URL is ignored', () => {
  expect(parseHeader('Bearer resource_metadata="nowhere"')?.resourceMetadataUrl).toBeUndefined();
});

test('missing scopes accumulate, and a repeated one causes no write', () => {
  const first = applyMissingScopes(EMPTY_TOKEN_STATE, ['a'], 0)!;
  expect(applyMissingScopes(first, ['b', 'a'], 1)?.problem?.scopes).toEqual(['a', 'b']);
  expect(applyMissingScopes(first, ['a'], 1)).toBeUndefined();
});
