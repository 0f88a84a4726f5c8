// The literals here are what released widgets and loaders have stored. They must never change.
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { restoreSession, toStoredSession } from '../../../../widget/state/session.ts';
import * as storage from '../../../../widget/state/storage.ts';

const SESSION_OF_0_1_0 =
  '{"tab":"t1","visitor":{"token":"v1","user":"a","conversation":"c1"},"asked":true,"identified":true,' +
  '"open":{"k1":"running"},"claimed":{"k1":{"claimant":"m1","outcome":{"state":"unknown","result":"Closed."},"orphaned":true}}}';

beforeEach(() => {
  vi.stubGlobal('sessionStorage', {});
  vi.stubGlobal('localStorage', {});
});
afterEach(() => {
  vi.unstubAllGlobals();
});

test('a session that 0.1.0 stored is restored whole, and only once', () => {
  sessionStorage.syncanix = SESSION_OF_0_1_0;
  expect(restoreSession()).toEqual({
    tab: 't1',
    visitor: { token: 'v1', user: 'a', conversation: 'c1' },
    isOwnTurn: true,
    openCallStates: { k1: 'running' },
    claims: { k1: { claimant: 'm1', outcome: { state: 'unknown', result: 'Closed.' }, orphaned: true } },
  });
  expect(restoreSession()).toEqual({ tab: expect.stringMatching(/^[0-9a-f]{36}$/), claims: {} });
});

test('a session is stored under the frozen field names, without the handover draft', () => {
  const fields = { tab: 't1', edits: { k1: { text: 'eggs' } }, draft: 'Hello' };
  const session = { ...fields, isOwnTurn: true, openCallStates: { k1: 'ready' as const }, claims: {} };
  storage.writeStoredSession(toStoredSession({ ...session, handoverDraft: 'Bye' }));
  expect(JSON.parse(sessionStorage.syncanix)).toEqual({
    ...fields,
    asked: true,
    open: { k1: 'ready' },
    claimed: {},
  });
  expect(restoreSession()).toEqual(session);
});

test('the other values use the keys and formats that loaders read', () => {
  storage.writeResumeMode('open');
  storage.writeVisitorMark('known');
  storage.writeLatestUser({ user: 'a', at: 5 });
  storage.writeGeneration(3);
  expect(sessionStorage).toEqual({ 'syncanix:resume': 'open' });
  expect(localStorage).toEqual({
    syncanix: 'known',
    'syncanix:user': '{"user":"a","at":5}',
    'syncanix:generation': 3,
  });

  Object.assign(localStorage, { syncanix: 'forget', 'syncanix:generation': '4', 'syncanix:reset-at': '7' });
  expect(storage.readWasPanelOpen()).toBe(true);
  expect(storage.readVisitorMark()).toBe('forget');
  expect(storage.readLatestUser()).toEqual({ user: 'a', at: 5 });
  expect([storage.readGeneration(), storage.readResetTime()]).toEqual([4, 7]);
});

test.each([
  ['unavailable', undefined],
  ['corrupt', { syncanix: '{' }],
])('the fallback session is used if storage is %s', (_condition, sessionStorageStub) => {
  vi.stubGlobal('sessionStorage', sessionStorageStub);
  expect(restoreSession({ tab: 't1', asked: true, claimed: {} })).toEqual({
    tab: 't1',
    isOwnTurn: true,
    claims: {},
  });
});
