// Counts sign-outs in localStorage. Tabs that see the same sign-out reach the same count, so it is applied once.
import type { Site } from '../../protocol/embed.ts';
import type { Visitor } from '../bridge/contract.ts';
import { readGeneration, readVisitorMark, writeGeneration, writeVisitorMark } from './storage.ts';

export interface SignOutCounter {
  /** Returns the counter, after counting any sign-out that this page or another has marked. */
  getGeneration(): number;
  /** Adopts the stored visitor's generation, unless it is older than the counter. */
  recordVisitor(visitor: Visitor): void;
  /** The server has acknowledged every sign-out, so later pages need not start the widget for it. */
  markRevoked(): void;
}

export function createSignOutCounter(site: Site): SignOutCounter {
  // The loader could not mark a sign-out if localStorage is blocked, or the site has cleared it.
  let countedResetCount = readVisitorMark() ? site.resets : 0;
  let generation = readGeneration();

  function setGeneration(value: number): void {
    generation = value;
    writeGeneration(value);
  }

  function getGeneration() {
    const storedGeneration = readGeneration();
    if (storedGeneration !== undefined) generation = Math.max(generation ?? 0, storedGeneration);
    if (readVisitorMark() === 'forget' || countedResetCount !== site.resets) {
      countedResetCount = site.resets;
      // The mark changes first, or a tab that reads between the two writes would count this sign-out again.
      writeVisitorMark('revoking');
      // If the counter was lost, the current time exceeds every value that it had.
      setGeneration(generation === undefined ? Date.now() : generation + 1);
    }
    if (!readVisitorMark()) writeVisitorMark('known');
    return generation ?? 0;
  }

  function markRevoked() {
    if (readVisitorMark() === 'revoking') writeVisitorMark('known');
  }

  return {
    getGeneration,
    markRevoked,
    recordVisitor({ generation: visitorGeneration = 0, revokedTokens }) {
      if (visitorGeneration < getGeneration()) return;
      setGeneration(visitorGeneration);
      if (!revokedTokens?.length) markRevoked();
    },
  };
}
