import type { Settings } from '../../../protocol/admin/settings.ts';
import type { Transaction } from '../database/store.ts';
import { addDailyUsage, getUtcDay, type UsageKey } from './daily-usage.ts';
import { getRemainingShare } from './fair-share.ts';
import type { NotifyOwner } from './limit-alerts.ts';
import type { Requester } from './requesters.ts';

export interface TokenReservation {
  key: UsageKey;
  tokens: number;
  maxOutputTokens: number;
}

/** Enforces `limits.tokensPerDay`, and each requester's share of it. */
export interface TokenBudget {
  /** Undefined if the requester's share of `limits.tokensPerDay` can't cover a request of `inputBytes`. */
  reserve(
    tx: Transaction,
    request: { requester: Requester; inputBytes: number; limits: Settings['limits'] },
  ): Promise<TokenReservation | undefined>;
  /** Replaces a reservation with `usedTokens`. One that is never settled, as after a crash, stays spent. */
  settle(tx: Transaction, reservation: TokenReservation, usedTokens: number): Promise<void>;
}

export const BYTES_PER_TOKEN = 4;
/** No request is made if fewer output tokens than this remain. */
const MIN_OUTPUT_TOKENS = 256;

export function createTokenBudget(notifyOwner: NotifyOwner): TokenBudget {
  function reportExhaustion(totalTokens: number, tokensPerDay: number): void {
    const remedy =
      'Those chats go on in command mode until midnight UTC. You can raise the limit in Settings.';
    const limit = tokensPerDay.toLocaleString('en');
    if (totalTokens >= tokensPerDay * 0.9)
      notifyOwner('token_budget', `Visitors have used up today’s ${limit} model tokens. ${remedy}`);
    else
      notifyOwner(
        'token_share',
        `A user, or the guests of one address, reached their share of today’s ${limit} model tokens, which is a tenth at most. ${remedy}`,
      );
  }

  return {
    async reserve(tx, { requester, inputBytes, limits }) {
      const key = { day: getUtcDay(), resource: 'tokens', requester } as const;
      // No tokenizer produces more than one token per byte, so this is an upper bound.
      const maxTokens = inputBytes + limits.outputTokens;
      const usageAfter = await addDailyUsage(tx, key, maxTokens);
      const usageBefore = { total: usageAfter.total - maxTokens, own: usageAfter.own - maxTokens };
      const remaining = getRemainingShare(usageBefore, limits.tokensPerDay);
      if (maxTokens <= remaining) return { key, tokens: maxTokens, maxOutputTokens: limits.outputTokens };

      // The remainder of a share is reserved for one request, if it fits at `BYTES_PER_TOKEN`.
      const maxOutputTokens = Math.min(
        limits.outputTokens,
        remaining - Math.ceil(inputBytes / BYTES_PER_TOKEN),
      );
      const hasCapacity = maxOutputTokens >= Math.min(MIN_OUTPUT_TOKENS, limits.outputTokens);
      await addDailyUsage(tx, key, (hasCapacity ? remaining : 0) - maxTokens);
      if (hasCapacity) return { key, tokens: remaining, maxOutputTokens };
      tx.afterCommit(() => reportExhaustion(usageBefore.total, limits.tokensPerDay));
      return undefined;
    },

    async settle(tx, { key, tokens }, usedTokens) {
      await addDailyUsage(tx, key, Math.ceil(usedTokens) - tokens);
    },
  };
}
