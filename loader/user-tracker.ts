// Timestamps the site's declarations of its user, to distinguish a stale page from a real sign-out.
import type { ReplayedTime, Site, UnknownTime, UserDeclaration } from '../protocol/embed.ts';
import { readUserDeclaration, writeUserDeclaration } from './storage.ts';

const UNKNOWN_TIME: UnknownTime = 0;
const REPLAYED_TIME: ReplayedTime = 1;

/** Where a declaration comes from: a `setUser` call, markup, or markup that a router restored for Back. */
export type DeclarationSource = 'call' | 'markup' | 'restored';

/** The time at which this document was requested from the site. A cached document has none. */
export function getRenderTime(): number {
  const entry = performance.getEntriesByType('navigation')[0] as PerformanceNavigationTiming | undefined;
  if (entry?.transferSize === 0) {
    if (entry.type === 'back_forward') return REPLAYED_TIME;
    // `transferSize` is also 0 for a service worker's response, and for one that is still loading.
    if (entry.type === 'navigate' && !entry.workerStart && entry.decodedBodySize) return UNKNOWN_TIME;
  }
  return performance.timeOrigin + (entry?.requestStart ?? 0);
}

const isLoading = () => document.readyState !== 'complete';

/** True while Back or Forward runs a cached document's scripts again. */
export const isReplaying = (site: Site): boolean => isLoading() && site.renderedAt === REPLAYED_TIME;

function getDeclarationTime(site: Site, user: string, latest?: UserDeclaration): number {
  const isFirst = site.user === undefined;
  if (isReplaying(site) || (isFirst && isLoading())) return site.renderedAt!;
  if (isFirst) return site.renderedAt === REPLAYED_TIME ? UNKNOWN_TIME : Date.now();
  // A page that missed a change of user may be repeating, or signing out, a user who has already left.
  const isStale = latest && latest.user !== site.user;
  if (isStale && (!user || user === site.user)) return UNKNOWN_TIME;
  return user === site.user ? site.userDeclaredAt! : Date.now();
}

/** Sets `site.user` and shares it with the other tabs. Returns true if it signs out the previous user. */
export function declareUser(site: Site, user: string, source: DeclarationSource): boolean {
  const latest = readUserDeclaration();
  const previousUser = latest?.user ?? site.user;
  const at = source === 'restored' ? UNKNOWN_TIME : getDeclarationTime(site, user, latest);
  site.isUserProvisional = !user && source === 'call' && (site.user === undefined || site.isUserProvisional);
  site.user = user;
  site.userDeclaredAt = at;

  // A time in the future means that the clock was set back since.
  const isSuperseded = latest && latest.at > at && latest.at <= Date.now();
  if (at <= REPLAYED_TIME || isSuperseded) return false;
  writeUserDeclaration({ user, at });
  return !!previousUser && previousUser !== user && !site.isUserProvisional;
}
