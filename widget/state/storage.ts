// Everything that the widget keeps in sessionStorage and localStorage. Keys and stored field names are frozen:
// loaders and widgets of other versions read them, in other tabs and on a tab's next page.
import type { CallOutcome, CallState } from '../../protocol/calls.ts';
import type { Resume, UserDeclaration, VisitorMark } from '../../protocol/embed.ts';
import type { JsonObject } from '../../protocol/json.ts';
import type { Visitor } from '../bridge/contract.ts';

export interface StoredClaim {
  claimant: string;
  /** What to report if the page unloads now. */
  outcome: CallOutcome;
  /** The page or the worker ended before the server had the outcome, so the next worker sends it. */
  orphaned?: boolean;
}

/** The JSON form of `Session`, which documents the fields. Version 0.1.0 has no `edits` or `draft`. */
export interface StoredSession {
  tab: string;
  visitor?: Visitor;
  asked?: boolean;
  open?: Record<string, CallState>;
  edits?: Record<string, JsonObject | undefined>;
  draft?: string;
  claimed: Record<string, StoredClaim>;
}

const SESSION_KEY = 'syncanix';
const RESUME_KEY = 'syncanix:resume';
const VISITOR_MARK_KEY = 'syncanix';
const USER_KEY = 'syncanix:user';
const GENERATION_KEY = 'syncanix:generation';
const RESET_TIME_KEY = 'syncanix:reset-at';

/** Returns undefined if `access` throws. Even reading the global throws where storage is blocked. */
function tryStorage<T>(access: () => T): T | undefined {
  try {
    return access();
  } catch {
    return undefined;
  }
}

/** Reads and deletes the session, because a duplicated tab copies sessionStorage and must get its own tab id. */
export function takeStoredSession(): StoredSession | undefined {
  return tryStorage(() => {
    const json = sessionStorage[SESSION_KEY];
    delete sessionStorage[SESSION_KEY];
    return JSON.parse(json);
  });
}

/** Call this only when the scope ends, so that a tab duplicated earlier has no session to copy. */
export function writeStoredSession(session: StoredSession): void {
  tryStorage(() => {
    sessionStorage[SESSION_KEY] = JSON.stringify(session);
  });
}

/** Whether the tab's previous page left the panel open, or undefined if storage is blocked. */
export function readWasPanelOpen(): boolean | undefined {
  return tryStorage(() => sessionStorage[RESUME_KEY] === ('open' satisfies Resume));
}

/** Without `mode`, the tab's next page does not start the widget by itself. */
export function writeResumeMode(mode?: Resume): void {
  tryStorage(() => {
    if (mode) sessionStorage[RESUME_KEY] = mode;
    else delete sessionStorage[RESUME_KEY];
  });
}

export function readVisitorMark(): VisitorMark | undefined {
  return tryStorage(() => localStorage[VISITOR_MARK_KEY]);
}

export function writeVisitorMark(mark: VisitorMark): void {
  tryStorage(() => {
    localStorage[VISITOR_MARK_KEY] = mark;
  });
}

export function readLatestUser(): UserDeclaration | undefined {
  return tryStorage(() => JSON.parse(localStorage[USER_KEY]));
}

export function writeLatestUser(declaration: UserDeclaration): void {
  tryStorage(() => {
    localStorage[USER_KEY] = JSON.stringify(declaration);
  });
}

/** The sign-out counter. */
export function readGeneration(): number | undefined {
  return tryStorage(() => JSON.parse(localStorage[GENERATION_KEY]));
}

export function writeGeneration(generation: number): void {
  tryStorage(() => {
    localStorage[GENERATION_KEY] = generation;
  });
}

/** The time of the last sign-out, which the loader writes, or 0. */
export function readResetTime(): number {
  return tryStorage(() => Number(localStorage[RESET_TIME_KEY])) || 0;
}
