import { expect, test } from 'vitest';
import type { PageIdentity } from '../../../../../widget/bridge/contract.ts';
import { resolveVisitor } from '../../../../../widget/bridge/worker/resolve-visitor.ts';
import type { VisitorRecord } from '../../../../../widget/bridge/worker/visitor-record.ts';

const RECORD: VisitorRecord = {
  token: 'token',
  conversation: 'conversation',
  draft: 'Private text',
  user: 'ada',
  userDeclaredAt: 2_000,
  subject: 'ada-sub',
  subjectDeclaredAt: 2_000,
  generation: 0,
};

const createIdentity = (user: string, subject: string, at: number, isProvisional = false): PageIdentity => ({
  user: { user, at, isProvisional },
  subject: { value: subject, at, isProvisional },
  generation: 0,
  resetAt: 0,
});

test.each([
  ['the same user', createIdentity('ada', 'ada-sub', 3_000), 'resolved'],
  ['an earlier declaration of another user', createIdentity('bob', 'bob-sub', 1_000), 'stale'],
  ['a provisional guest', createIdentity('', '', 3_000, true), 'pending'],
  ['no token yet', { ...createIdentity('ada', '', 3_000), subject: undefined }, 'pending'],
])('a page with %s keeps the stored visitor', (_, identity, status) => {
  expect(resolveVisitor(RECORD, identity)).toMatchObject({
    status,
    visitor: { token: 'token', user: 'ada', draft: 'Private text' },
  });
});

test.each([
  ['a later declaration of another user', createIdentity('bob', 'bob-sub', 3_000), ['token']],
  ['a sign-out', { ...createIdentity('ada', 'ada-sub', 3_000), generation: 1 }, ['token']],
  ['another subject for the same user key', createIdentity('ada', 'bob-sub', 3_000), undefined],
])('%s replaces the visitor and their data', (_, identity, revokedTokens) => {
  const { status, visitor } = resolveVisitor(RECORD, identity);
  expect([status, visitor.draft, visitor.revokedTokens]).toEqual(['resolved', '', revokedTokens]);
  expect(visitor.token).not.toBe(RECORD.token);
  expect(visitor.conversation).not.toBe(RECORD.conversation);
});

test('a guest who signs in keeps their token and conversation', () => {
  const guest = { ...RECORD, user: '', subject: '' };
  expect(resolveVisitor(guest, createIdentity('ada', 'ada-sub', 3_000))).toMatchObject({
    status: 'resolved',
    visitor: { token: 'token', conversation: 'conversation', user: 'ada', subject: 'ada-sub' },
  });
});
