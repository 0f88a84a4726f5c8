import { expect, test } from 'vitest';
import { toUserProfile } from '../../../../../server/features/audit/user-profiles.ts';

test.each([
  [null, null],
  [{ sub: 'u1', name: { text: 'x' }, email: ' ' }, null],
  [
    { name: 'A', given_name: 'B' },
    { name: 'A', email: null, isEmailUnverified: false },
  ],
  [
    { given_name: 'B', family_name: 'C' },
    { name: 'B C', email: null, isEmailUnverified: false },
  ],
  [{ preferred_username: 'd' }, { name: 'd', email: null, isEmailUnverified: false }],
  [
    { email: 'e@example.com', email_verified: false },
    { name: null, email: 'e@example.com', isEmailUnverified: true },
  ],
  [
    { email: 'e@example.com', email_verified: 'false' },
    { name: null, email: 'e@example.com', isEmailUnverified: true },
  ],
])('the claims %j give the profile %j', (claims, expected) => {
  expect(toUserProfile(claims)).toEqual(expected);
});
