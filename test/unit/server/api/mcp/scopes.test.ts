import { expect, test } from 'vitest';
import type { JsonObject } from '../../../../../protocol/json.ts';
import { DEFAULT_GOVERNANCE } from '../../../../../protocol/policy.ts';
import type { Rule } from '../../../../../protocol/rules.ts';
import { findRequiredScopes, listGrantingScopes } from '../../../../../server/api/mcp/scopes.ts';

test('listGrantingScopes includes scopes under and/or, and excludes those under not', () => {
  const rule: Rule = {
    and: [{ scopes: ['read'] }, { or: [{ scopes: ['write'] }, { not: { scopes: ['blocked'] } }] }],
  };
  expect(listGrantingScopes(rule)).toEqual(['read', 'write']);
});

const SWITCHES = { killSwitch: false, paused: false };
const findScopes = (rule: Rule, claims: JsonObject = {}, fields: object = {}, switches = SWITCHES) =>
  findRequiredScopes(
    switches,
    { ...DEFAULT_GOVERNANCE, kind: 'http', rule, ...fields },
    { sub: 'ada', ...claims },
  );

test.each<[Rule, JsonObject, string[] | undefined]>([
  [{ scopes: ['read', 'write'] }, { scope: 'read other' }, ['read', 'write']],
  [{ scopes: ['write', 'admin'], match: 'any' }, {}, ['write']],
  [{ or: [{ and: [{ scopes: ['a'] }, { claim: 'plan', op: 'exists' }] }, { scopes: ['b'] }] }, {}, ['b']],
  [{ and: [{ scopes: ['write'] }, { claim: 'plan', op: 'eq', value: 'pro' }] }, { plan: 'free' }, undefined],
  [{ and: [{ scopes: ['write'] }, { context: 'page', op: 'eq', value: 'cart' }] }, {}, undefined],
  [{ and: [{ scopes: ['write'] }, { not: { scopes: ['blocked'] } }] }, { scp: ['blocked'] }, undefined],
  [{ scopes: ['a "b"'] }, {}, undefined],
  [{ scopes: ['write'] }, { scp: 'read write' }, undefined],
  [{ scopes: ['write'] }, { roles: ['write'] }, ['write']],
  [{ scopes: ['write'] }, { permissions: ['write'] }, ['write']],
])('the rule %j and the claims %j require the scopes %j', (rule, claims, expected) => {
  expect(findScopes(rule, claims)).toEqual(expected);
});

test('no scopes are named for a tool that is also hidden for another reason', () => {
  const rule = { scopes: ['write'] };
  for (const fields of [{ enabled: false }, { mode: 'never' }, { requiredClaims: ['org'] }])
    expect(findScopes(rule, {}, fields)).toBeUndefined();
  expect(findScopes(rule, {}, {}, { ...SWITCHES, paused: true })).toBeUndefined();
});
