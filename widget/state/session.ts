import type { CallState } from '../../protocol/calls.ts';
import type { JsonObject } from '../../protocol/json.ts';
import type { Visitor } from '../bridge/contract.ts';
import { generateId } from '../platform/ids.ts';
import { takeStoredSession, type StoredClaim, type StoredSession } from './storage.ts';

/** The state that one page of a tab passes to the next. Every field but `tab` belongs to `visitor`. */
export interface Session {
  tab: string;
  visitor?: Visitor;
  /** This tab started the turn in progress. */
  isOwnTurn?: boolean;
  /** The calls that were open when the last page unloaded, so that this page can emit their state changes. */
  openCallStates?: Record<string, CallState>;
  /** Unsubmitted forms, by the id of their call or offer. That of the command menu has the conversation's id. */
  edits?: Record<string, JsonObject | undefined>;
  /** Text that was typed before a worker had bound to `visitor`, as on a stale page. */
  draft?: string;
  /** The draft of the widget that this one replaced. It supersedes the one in IndexedDB, and is not stored. */
  handoverDraft?: string;
  /** This tab's claims that the server has not settled, by call id. */
  claims: Record<string, StoredClaim>;
}

/** Creates a session that holds no data of an earlier visitor. */
export function createSession(tab: string, visitor?: Visitor): Session {
  return { tab, visitor, claims: {} };
}

/** Assigns `session` to `visitor` in place, and deletes every field of the previous visitor. */
export function resetSession(session: Session, visitor: Visitor): void {
  const emptySession = createSession(session.tab, visitor);
  for (const key of Object.keys(session)) Reflect.deleteProperty(session, key);
  Object.assign(session, emptySession);
}

/** `stored` may come from another version of the widget. */
function toSession({ tab, visitor, edits, draft, asked, open, claimed }: StoredSession): Session {
  return { tab, visitor, edits, draft, isOwnTurn: asked, openCallStates: open, claims: claimed };
}

export function toStoredSession(session: Session): StoredSession {
  const { tab, visitor, edits, draft, isOwnTurn, openCallStates, claims } = session;
  return { tab, visitor, edits, draft, asked: isOwnTurn, open: openCallStates, claimed: claims };
}

/** Takes the session from sessionStorage. Without one, it uses `fallback` or else creates a session for a new tab. */
export function restoreSession(fallback?: StoredSession): Session {
  const stored = takeStoredSession() ?? fallback;
  return stored ? toSession(stored) : createSession(generateId());
}
