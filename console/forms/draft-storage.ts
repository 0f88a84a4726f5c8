// Drafts live in sessionStorage under the ID of the member who typed them. A session can end with no sign-out, by
// expiry or removal, and the next member to sign in on the tab must not get them.
import { effect, signal, type Signal } from '@preact/signals';
import { session } from '../api/client.ts';
import type { FieldEdits } from './field-edits.ts';

/** Release 0.1.0 stored drafts under this prefix, with no member ID. */
const LEGACY_PREFIX = 'syncanix-draft:';
const getStoragePrefix = (memberId: string): string => `syncanix-member-draft:${memberId}:`;
const listStorageKeys = (prefix: string): string[] =>
  Object.keys(sessionStorage).filter((storageKey) => storageKey.startsWith(prefix));

const editsByStorageKey = new Map<string, Signal<FieldEdits>>();

/** The ID of the signed-in member, or an empty string. */
export const getCurrentMemberId = (): string => session.peek()?.member?.id ?? '';

export function getEdits(draftKey: string, memberId = getCurrentMemberId()): Signal<FieldEdits> {
  const storageKey = getStoragePrefix(memberId) + draftKey;
  const edits =
    editsByStorageKey.get(storageKey) ??
    signal<FieldEdits>(JSON.parse(sessionStorage.getItem(storageKey) ?? '{}') as FieldEdits);
  editsByStorageKey.set(storageKey, edits);
  return edits;
}

export function storeEdits(draftKey: string, edits: FieldEdits, memberId = getCurrentMemberId()): void {
  getEdits(draftKey, memberId).value = edits;
  const storageKey = getStoragePrefix(memberId) + draftKey;
  const storableEdits = Object.entries(edits).filter(([, { isSecret }]) => !isSecret);
  if (storableEdits.length)
    sessionStorage.setItem(storageKey, JSON.stringify(Object.fromEntries(storableEdits)));
  else sessionStorage.removeItem(storageKey);
}

/** Deletes the signed-in member's drafts, and every secret edit held in memory. */
export function deleteAllDrafts(): void {
  editsByStorageKey.clear();
  for (const storageKey of listStorageKeys(getStoragePrefix(getCurrentMemberId())))
    sessionStorage.removeItem(storageKey);
}

// Legacy drafts go to the member who is signed in when the page loads. With no session their author is unknown.
effect(() => {
  if (!session.value) return;
  const { member } = session.value;
  for (const storageKey of listStorageKeys(LEGACY_PREFIX)) {
    const serializedEdits = sessionStorage.getItem(storageKey) ?? '{}';
    sessionStorage.removeItem(storageKey);
    if (member)
      sessionStorage.setItem(
        getStoragePrefix(member.id) + storageKey.slice(LEGACY_PREFIX.length),
        serializedEdits,
      );
  }
});
