// The loader's access to web storage. The keys and values are shared with the widget and with tabs of other releases,
// so they must not change. protocol/embed.ts describes them.
import type { Resume, UserDeclaration, VisitorMark } from '../protocol/embed.ts';

const VISITOR_MARK_KEY = 'syncanix';
const USER_KEY = 'syncanix:user';
const RESET_TIME_KEY = 'syncanix:reset-at';
const RESUME_KEY = 'syncanix:resume';

/** Returns undefined if `access` throws. Where storage is forbidden, even reading `localStorage` does. */
function tryStorage<T>(access: () => T): T | undefined {
  try {
    return access();
  } catch {
    return undefined;
  }
}

/** Calls `access` only if a visitor is stored, so that nothing is written before the chat's first use. */
const withVisitorStorage = <T>(access: () => T) =>
  tryStorage(() => (localStorage.getItem(VISITOR_MARK_KEY) ? access() : undefined));

export const readResume = (): Resume | undefined =>
  tryStorage(() => (sessionStorage.getItem(RESUME_KEY) as Resume | null) ?? undefined);

/** Returns undefined if no declaration is stored, or if it is not JSON. */
export const readUserDeclaration = (): UserDeclaration | undefined =>
  withVisitorStorage(() => JSON.parse(localStorage.getItem(USER_KEY)!) ?? undefined);

export function writeUserDeclaration(declaration: UserDeclaration): void {
  withVisitorStorage(() => localStorage.setItem(USER_KEY, JSON.stringify(declaration)));
}

/** Synchronous, because a sign-out usually leaves the page before the widget can load. */
export function markSignOut(resetAt: number): void {
  withVisitorStorage(() => {
    localStorage.setItem(RESET_TIME_KEY, `${resetAt}`);
    localStorage.setItem(VISITOR_MARK_KEY, 'forget' satisfies VisitorMark);
  });
}

export const hasPendingSignOut = (): boolean =>
  !!withVisitorStorage(() => localStorage.getItem(VISITOR_MARK_KEY) !== ('known' satisfies VisitorMark));
