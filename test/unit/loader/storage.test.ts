// The literals are stored formats, which the widget and loaders of other releases share.
import { afterEach, expect, test, vi } from 'vitest';
import {
  hasPendingSignOut,
  markSignOut,
  readResume,
  readUserDeclaration,
  writeUserDeclaration,
} from '../../../loader/storage.ts';

afterEach(() => {
  vi.unstubAllGlobals();
});

/** Returns `entries`, which the stub mutates. */
function stubStorage(name: 'localStorage' | 'sessionStorage', entries: Record<string, string>) {
  vi.stubGlobal(name, {
    getItem: (key: string) => entries[key] ?? null,
    setItem(key: string, value: string) {
      entries[key] = value;
    },
  });
  return entries;
}

test.each([
  ['known', 'open', false],
  ['forget', 'closed', true],
])('the values "%s" and "%s" from 0.1.0 are read', (visitorMark, resume, isSignOutPending) => {
  stubStorage('localStorage', { syncanix: visitorMark });
  stubStorage('sessionStorage', { 'syncanix:resume': resume });
  expect([hasPendingSignOut(), readResume(), readUserDeclaration()]).toEqual([
    isSignOutPending,
    resume,
    undefined,
  ]);
});

test('a user declaration and a sign-out are written under their stored keys', () => {
  const entries = stubStorage('localStorage', { syncanix: 'known' });
  writeUserDeclaration({ user: 'ada', at: 1_000 });
  markSignOut(2_000);
  expect(entries).toEqual({
    syncanix: 'forget',
    'syncanix:user': '{"user":"ada","at":1000}',
    'syncanix:reset-at': '2000',
  });
  expect(readUserDeclaration()).toEqual({ user: 'ada', at: 1_000 });
});

test('nothing is written before a visitor is stored', () => {
  const entries = stubStorage('localStorage', {});
  writeUserDeclaration({ user: 'ada', at: 1_000 });
  markSignOut(2_000);
  expect([entries, hasPendingSignOut()]).toEqual([{}, false]);
});

test('unavailable storage reads as empty, and a write does not throw', () => {
  vi.stubGlobal('localStorage', undefined);
  vi.stubGlobal('sessionStorage', undefined);
  markSignOut(2_000);
  expect([hasPendingSignOut(), readResume(), readUserDeclaration()]).toEqual([false, undefined, undefined]);
});
