// The keys in these rows are in users' databases. A failure here means that stored calls would lose data.
import { expect, test } from 'vitest';
import type { Call } from '../../../../../server/conversations/calls/call.ts';
import { parseCallRow, toCallRow } from '../../../../../server/conversations/calls/stored-call.ts';
import type { Tables } from '../../../../../server/platform/database/tables.ts';

const CALL: Required<Omit<Call, 'storedJson'>> = {
  id: 'call-1',
  conversationId: 'conversation-1',
  visitorId: 'visitor-1',
  userId: 'user-1',
  toolName: 'refund',
  state: 'awaiting_staff',
  seq: 3,
  createdAt: 1_000,
  expiresAt: 2_000,
  kind: 'http',
  runsOn: 'server',
  title: 'Refund',
  description: 'Refunds.',
  permission: 'financial',
  inputSchema: { type: 'object' },
  fingerprint: 'definition-1',
  requestFingerprint: 'request-1',
  argsJson: '{"id":9007199254740993}',
  boundArgsJson: '{"org":7}',
  proposedArgsJson: '{"id":1}',
  preview: { state: 'ready', source: 'server', fields: [{ path: 'total', value: 120 }] },
  recordNames: [{ path: ['id'], name: 'INV-1' }],
  addressWarning: { reason: 'unknown', addresses: ['https://example.com/'] },
  question: 'Refund INV-1?',
  version: 2,
  previewReadId: 'read-1',
  previewSlowAt: 1_300,
  previewOf: 'call-2',
  via: 'model',
  replySeq: 2,
  resumesTurn: true,
  tab: 'tab-1',
  staffApproval: { context: { plan: 'pro' }, approvedBy: 'ada', requester: 'user:1', isOverQuota: true },
  holdReason: 'paused',
  isConfirmed: false,
  needsConfirmation: true,
  claimsFingerprint: 'claims-1',
  maxAuthAgeSeconds: 300,
  stepUp: { authTime: 1, verifiedAt: 1_500 },
  stepUpFailureCount: 2,
  claimant: 'claimant-1',
  isUndoable: false,
  undoOf: 'call-0',
  deniedUndoCount: 4,
  exceededQuota: {
    scope: 'user',
    windowMinutes: 60,
    max: 1,
    onExceeded: 'staff',
    used: '1',
    hasInvalidValue: false,
  },
  hasNoEffect: true,
  reason: 'rejected',
  staffNote: 'Too late',
  failureCause: 'No token',
  result: 'Done',
  resultDetails: {
    facts: { totalCount: 9 },
    reduction: { lacksEmptyFields: true, hasAbbreviations: false, omissions: [] },
    mainList: { path: 'items', count: 2 },
    modelNotes: 'Notes',
    modelData: 'Do',
  },
  transitions: [{ state: 'awaiting_staff', at: '1970-01-01T00:00:01.000Z', by: 'policy', reason: 'mode' }],
};

const STORED_JSON = {
  kind: 'http',
  runsOn: 'server',
  title: 'Refund',
  description: 'Refunds.',
  permission: 'financial',
  inputSchema: { type: 'object' },
  fingerprint: 'definition-1',
  requestFingerprint: 'request-1',
  args: '{"id":9007199254740993}',
  boundArgs: '{"org":7}',
  proposedArgs: '{"id":1}',
  preview: { state: 'ready', source: 'server', fields: [{ path: 'total', value: 120 }] },
  recordNames: [{ path: ['id'], name: 'INV-1' }],
  addressWarning: { reason: 'unknown', addresses: ['https://example.com/'] },
  question: 'Refund INV-1?',
  version: 2,
  previewReadId: 'read-1',
  previewSlowAt: 1_300,
  previewOf: 'call-2',
  via: 'model',
  step: 2,
  wakes: true,
  tab: 'tab-1',
  staff: { context: { plan: 'pro' }, approvedBy: 'ada', requester: 'user:1', overQuota: true },
  hold: 'paused',
  confirmed: false,
  ask: true,
  claimsFingerprint: 'claims-1',
  maxAuthAgeSeconds: 300,
  stepUp: { authTime: 1, verifiedAt: 1_500 },
  stepUpFailureCount: 2,
  claimant: 'claimant-1',
  undoable: false,
  undoOf: 'call-0',
  deniedUndoCount: 4,
  exceededQuota: {
    scope: 'user',
    windowMinutes: 60,
    max: 1,
    onExceeded: 'staff',
    used: '1',
    hasInvalidValue: false,
  },
  hasNoEffect: true,
  cause: 'No token',
  reason: 'rejected',
  note: 'Too late',
  result: 'Done',
  resultDetails: {
    facts: { totalCount: 9 },
    reduction: { empty: true, repeats: false, omissions: [] },
    list: { path: 'items', count: 2 },
    notes: 'Notes',
    modelData: 'Do',
  },
  moves: [{ state: 'awaiting_staff', at: '1970-01-01T00:00:01.000Z', by: 'policy', reason: 'mode' }],
};

function createRow(storedJson: object): Tables['calls'] {
  return {
    id: 'call-1',
    conversation_id: 'conversation-1',
    visitor_id: 'visitor-1',
    user_id: 'user-1',
    tool: 'refund',
    state: 'awaiting_staff',
    seq: 3,
    rev: 7,
    created_at: 1_000,
    expires_at: 2_000,
    ended_at: null,
    decided_by: null,
    requester: 'user:1',
    data: JSON.stringify(storedJson),
  };
}

test('every field is written under its stored key', () => {
  expect(toCallRow(CALL, 7)).toStrictEqual(createRow(STORED_JSON));
});

test('every stored key is read into its field', () => {
  expect(parseCallRow(createRow(STORED_JSON))).toStrictEqual({ ...CALL, storedJson: STORED_JSON });
});

test.each([
  ['resumesTurn', 'wakes'],
  ['isConfirmed', 'confirmed'],
  ['needsConfirmation', 'ask'],
  ['isUndoable', 'undoable'],
] as const)('the boolean %s maps to "%s" and to no other key', (field, key) => {
  const call = { ...CALL, [field]: !CALL[field] };
  const storedJson = { ...STORED_JSON, [key]: !STORED_JSON[key] };
  expect(toCallRow(call, 7)).toEqual(createRow(storedJson));
  expect(parseCallRow(createRow(storedJson))).toMatchObject(call);
});

test('a call from release 0.1.0 is written back unchanged', () => {
  const row = {
    ...createRow({
      ...STORED_JSON,
      requestFingerprint: undefined,
      hold: undefined,
      resultDetails: undefined,
      deniedUndoCount: undefined,
      staff: { context: {} },
    }),
    requester: null,
  };
  expect(toCallRow(parseCallRow(row), 7)).toEqual(row);
});

test('unknown keys survive an update, and a cleared field does not', () => {
  const newerJson = { ...STORED_JSON, newKey: 1, staff: { ...STORED_JSON.staff, newKey: 2 } };
  const call = parseCallRow(createRow(newerJson));
  call.holdReason = undefined;
  expect(toCallRow(call, 7)).toEqual(createRow({ ...newerJson, hold: undefined }));
});

test('an ended call has ended_at and decided_by, and no requester', () => {
  const transitions = [
    ...CALL.transitions,
    { state: 'denied', at: '1970-01-01T00:00:05.000Z', by: 'ada' } as const,
  ];
  expect(toCallRow({ ...CALL, state: 'denied', expiresAt: null, transitions }, 7)).toMatchObject({
    expires_at: null,
    ended_at: 5_000,
    decided_by: 'ada',
    requester: null,
  });
});

test.each([
  ['"staff":{', { staffApproval: undefined }, {}],
  ['"requestFingerprint":', { requestFingerprint: undefined }, {}],
  ['"kind":"ability","runsOn":"page"', {}, { kind: 'ability', runsOn: 'page' }],
] as const)('the SQL pattern %s matches only calls with that value', (pattern, nonMatching, matching) => {
  expect(toCallRow({ ...CALL, ...matching }, 7).data).toContain(pattern);
  expect(toCallRow({ ...CALL, ...nonMatching }, 7).data).not.toContain(pattern);
});
