// The literals are stored formats. If a test here fails, change the mapping and not the literal.
import { expect, test } from 'vitest';
import { findDraft } from '../../../../../widget/bridge/worker/drafts.ts';
import { resolveVisitor } from '../../../../../widget/bridge/worker/resolve-visitor.ts';
import {
  fromStoredRecord,
  toStoredRecord,
  type StoredVisitorRecord,
} from '../../../../../widget/bridge/worker/visitor-record.ts';

const RECORD_0_1_0: StoredVisitorRecord = {
  token: 'tokenOfRelease010aaaaa',
  conversation: 'conversation010aaaaaaa',
  user: 'ada',
  draft: 'Half a thought',
  results: [
    { call: 'call-1', claimant: 'claimant-1', outcome: { state: 'succeeded', result: '{"saved":true}' } },
  ],
};

const CURRENT_RECORD: Required<StoredVisitorRecord> = {
  token: 'token',
  conversation: 'conversation',
  user: 'ada',
  draft: '',
  results: [{ call: 'call-1', claimant: 'claimant-1', outcome: { state: 'unknown' } }],
  userDeclaredAt: 1_000,
  subject: 'user-1',
  subjectDeclaredAt: 2_000,
  rejectedSubject: 'user-2',
  isUnused: false,
  generation: 3,
  revokedTokens: ['earlier-token'],
  tabDrafts: [{ tab: 'tab-1', text: 'Hello', isAdopted: true }],
};

test('a record from 0.1.0 resolves with its token, conversation, draft and pending result', () => {
  const { status, visitor } = resolveVisitor(fromStoredRecord(RECORD_0_1_0), {
    user: { user: 'ada', at: 5_000, isProvisional: false },
    subject: { value: '', at: 5_000, isProvisional: false },
    generation: 0,
    resetAt: 0,
  });
  expect(status).toBe('resolved');
  expect(visitor).toMatchObject({
    token: 'tokenOfRelease010aaaaa',
    conversation: 'conversation010aaaaaaa',
    user: 'ada',
    pendingResults: [
      { call: 'call-1', claimant: 'claimant-1', outcome: { state: 'succeeded', result: '{"saved":true}' } },
    ],
  });
  expect(findDraft(visitor, 'new-tab')?.text).toBe('Half a thought');
});

test.each([
  ['0.1.0', RECORD_0_1_0],
  ['this release', CURRENT_RECORD],
])('a record from %s is written back with the same keys and values', (_, stored) => {
  expect(toStoredRecord(fromStoredRecord(stored))).toEqual(stored);
});

test('a field from a later release is kept for the same visitor, and dropped for the next', () => {
  const stored = { ...CURRENT_RECORD, contact: 'ada@example.com' };
  const record = fromStoredRecord(stored);
  expect(toStoredRecord({ ...record, conversation: 'next' }, stored)).toEqual({
    ...stored,
    conversation: 'next',
  });
  expect(toStoredRecord({ ...record, token: 'next' }, stored)).toEqual({ ...CURRENT_RECORD, token: 'next' });
});
