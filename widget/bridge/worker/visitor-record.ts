// The visitor's record in memory and in IndexedDB. Tabs of different releases share the stored record, so the keys of
// `StoredVisitorRecord` must not change, and every field is mapped by name.
import type { CallOutcome, ResultFacts } from '../../../protocol/calls.ts';
import type { Visitor } from '../contract.ts';
import type { Drafts } from './drafts.ts';

/** The outcome of a call, kept until the server acknowledges its `settle` command. */
export interface PendingResult {
  call: string;
  claimant: string;
  outcome: CallOutcome;
}

export interface VisitorRecord extends Visitor, Drafts {
  pendingResults?: PendingResult[];
}

/** 0.1.0 stored only `token`, `user`, `conversation`, `draft` and `results`. */
export interface StoredVisitorRecord {
  token: string;
  user: string;
  conversation: string;
  draft?: string;
  results?: {
    call: string;
    claimant: string;
    outcome: { state: 'succeeded' | 'failed' | 'unknown'; result?: string; facts?: ResultFacts };
  }[];
  userDeclaredAt?: number;
  subject?: string;
  subjectDeclaredAt?: number;
  rejectedSubject?: string;
  isUnused?: boolean;
  generation?: number;
  revokedTokens?: string[];
  tabDrafts?: { tab: string; text: string; isAdopted?: boolean }[];
}

/** Makes a mapping name every key of `T`, so that a new optional field can't be left out of it. */
type WithAllKeys<T> = { [Key in keyof Required<T>]: T[Key] };

export function fromStoredRecord(stored: StoredVisitorRecord): VisitorRecord {
  return {
    token: stored.token,
    user: stored.user,
    conversation: stored.conversation,
    draft: stored.draft,
    pendingResults: stored.results?.map(({ call, claimant, outcome }) => ({
      call,
      claimant,
      outcome: { state: outcome.state, result: outcome.result, facts: outcome.facts },
    })),
    userDeclaredAt: stored.userDeclaredAt,
    subject: stored.subject,
    subjectDeclaredAt: stored.subjectDeclaredAt,
    rejectedSubject: stored.rejectedSubject,
    isUnused: stored.isUnused,
    generation: stored.generation,
    revokedTokens: stored.revokedTokens,
    tabDrafts: stored.tabDrafts?.map(({ tab, text, isAdopted }) => ({ tab, text, isAdopted })),
  } satisfies WithAllKeys<VisitorRecord>;
}

/** Keeps the fields that a later release added to `previous`, unless `record` is another visitor's. */
export function toStoredRecord(record: VisitorRecord, previous?: StoredVisitorRecord): StoredVisitorRecord {
  const knownFields: WithAllKeys<StoredVisitorRecord> = {
    token: record.token,
    user: record.user,
    conversation: record.conversation,
    draft: record.draft,
    results: record.pendingResults?.map(({ call, claimant, outcome }) => ({
      call,
      claimant,
      outcome: { state: outcome.state, result: outcome.result, facts: outcome.facts },
    })),
    userDeclaredAt: record.userDeclaredAt,
    subject: record.subject,
    subjectDeclaredAt: record.subjectDeclaredAt,
    rejectedSubject: record.rejectedSubject,
    isUnused: record.isUnused,
    generation: record.generation,
    revokedTokens: record.revokedTokens,
    tabDrafts: record.tabDrafts?.map(({ tab, text, isAdopted }) => ({ tab, text, isAdopted })),
  };
  return previous?.token === record.token ? { ...previous, ...knownFields } : knownFields;
}
