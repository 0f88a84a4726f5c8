import { expect, test } from 'vitest';
import { getHiddenToolNotice } from '../../../../../server/assistant/command-mode/hidden-tools.ts';

const onCartPage = { context: 'page', op: 'eq', value: '/cart' };
test.each([
  [{ scopes: ['orders'] }, null, 'sign_in'],
  [{ scopes: ['orders'] }, { sub: 'user' }, 'unavailable'],
  [{ not: { signedIn: false } }, null, 'sign_in'],
  [{ or: [{ signedIn: true }, onCartPage] }, null, 'sign_in'],
  [{ and: [{ signedIn: true }, onCartPage] }, null, 'unavailable'],
])('the rule %j with the claims %j gives the notice %s', (rule: any, claims, expected) => {
  const tool = { kind: 'http', enabled: true, permission: null, mode: null, rule } as const;
  const visitor = { claims, context: { page: '/' } };
  expect(getHiddenToolNotice({ killSwitch: false, paused: false }, tool, visitor)).toBe(expected);
});
