// Tracks what this page has declared about its user, and when. It outlives each visitor's scope, and holds none of its data.
import type { Embed, ReplayedTime, UnknownTime } from '../../protocol/embed.ts';
import type { PageIdentity, Visitor } from '../bridge/contract.ts';
import { createSignOutCounter, type SignOutCounter } from './sign-out-counter.ts';
import { readLatestUser, readResetTime, writeLatestUser } from './storage.ts';

const UNKNOWN_TIME: UnknownTime = 0;
const REPLAYED_TIME: ReplayedTime = 1;

export interface IdentityTracker extends SignOutCounter {
  /** If `includeSubject` is false, the identity has no `sub`, and only the user key resolves the visitor. */
  getIdentity(includeSubject: boolean): PageIdentity;
  /** Records the `sub` that the token provider returned. Returns true if it replaces that of a signed-in user. */
  recordSubject(subject: string, requestedAt: number): boolean;
  /** From now on, a page that declares no user is a guest's. */
  endGracePeriod(): void;
}

interface ProviderResult {
  /** The token's `sub`, empty for a guest. */
  value: string;
  requestedAt: number;
  /** Both are set once the `sub` has differed from an earlier one. */
  changedAt?: number;
  previous?: string;
}

/** An estimate of `Site.renderedAt`, for the loader of 0.1.0. */
function estimateRenderTime(): number {
  const [entry] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  return entry?.type === 'back_forward' && !entry.transferSize ? REPLAYED_TIME : performance.timeOrigin;
}

export function createIdentityTracker({ site }: Embed): IdentityTracker {
  const signOutCounter = createSignOutCounter(site);
  const renderedAt = site.renderedAt ?? estimateRenderTime();
  let isInGracePeriod = true;
  let lastResult: ProviderResult | undefined;
  /** Times for the loader of 0.1.0, which records none. */
  const observed = { user: site.user, userDeclaredAt: renderedAt, resets: 0, resetAt: 0 };

  function observeSite() {
    if (site.user !== observed.user && observed.user !== undefined) observed.userDeclaredAt = Date.now();
    if (site.resets !== observed.resets) observed.resetAt = Date.now();
    Object.assign(observed, { user: site.user, resets: site.resets });
    return {
      userDeclaredAt: site.userDeclaredAt ?? observed.userDeclaredAt,
      resetAt: site.resetAt ?? observed.resetAt,
    };
  }

  /** A provider may return a token from the page's markup, so its `sub` is as old as the page until it changes. */
  function getSubject(pageTime: number): PageIdentity['subject'] {
    const { value = '', changedAt = 0, previous } = lastResult ?? {};
    // A document that the site lets browsers cache embeds no token.
    const loadedAt = value && renderedAt === UNKNOWN_TIME ? performance.timeOrigin : renderedAt;
    const declaredAt = Math.max(loadedAt, pageTime, changedAt);
    return {
      value,
      at: declaredAt,
      previous,
      isProvisional: !lastResult && (isInGracePeriod || !!site.tokenProvider),
    };
  }

  return {
    ...signOutCounter,
    getIdentity(includeSubject) {
      const { userDeclaredAt, resetAt } = observeSite();
      const isProvisional = isInGracePeriod && (site.user === undefined || !!site.isUserProvisional);
      return {
        user: { user: site.user ?? '', at: userDeclaredAt, isProvisional },
        latestUser: readLatestUser(),
        subject: includeSubject ? getSubject(Math.max(userDeclaredAt, resetAt)) : undefined,
        generation: signOutCounter.getGeneration(),
        resetAt: readResetTime(),
      };
    },
    recordSubject(value, requestedAt) {
      if (lastResult ? requestedAt < lastResult.requestedAt : site.tokenProvider === undefined) return false;
      // A guest's page embeds no token either.
      const isGuestPage = site.user === '' && !site.isUserProvisional;
      const previous = lastResult?.value ?? (isGuestPage ? '' : value);
      const isChanged = previous !== value;
      lastResult = isChanged
        ? { value, requestedAt, previous, changedAt: requestedAt }
        : { ...lastResult, value, requestedAt };
      return isChanged && !!previous;
    },
    recordVisitor(visitor: Visitor) {
      signOutCounter.recordVisitor(visitor);
      // The loader shares a declaration only after the chat's first use, and never that of a page without a user key.
      const { user, userDeclaredAt } = visitor;
      if (userDeclaredAt !== undefined && userDeclaredAt > (readLatestUser()?.at ?? -1))
        writeLatestUser({ user, at: userDeclaredAt });
    },
    endGracePeriod() {
      isInGracePeriod = false;
    },
  };
}
