import type { Settings } from '../../../protocol/admin/settings.ts';
import type { Background } from '../background/background.ts';
import type { Store } from '../database/store.ts';
import type { Logger } from '../logger.ts';
import type { Vault } from '../secrets/vault.ts';
import { createCommandBodyReader, type CommandBodyReader } from './command-body.ts';
import { createOwnerNotifier } from './limit-alerts.ts';
import { createPacer, type Pacer } from './pacer.ts';
import { createRateLimits, type RateLimits } from './rate-limits.ts';
import { createRequesterResolver, type GetRequester } from './requesters.ts';
import { createStorageBudget, type StorageBudget } from './storage-budget.ts';
import { createTokenBudget, type TokenBudget } from './token-budget.ts';

/** Every limit on the resources that visitors and MCP clients can use. */
export interface Limits extends CommandBodyReader {
  rateLimits: RateLimits;
  pacer: Pacer;
  getRequester: GetRequester;
  tokenBudget: TokenBudget;
  storageBudget: StorageBudget;
}

interface LimitsDependencies {
  store: Store;
  vault: Vault;
  background: Background;
  log: Logger;
  getLimits(): Settings['limits'];
  /** `SYNCANIX_TRUSTED_PROXIES`. */
  trustedProxies: string[];
}

/** A lower `requestsPerAddressMinute` rejects requests sooner, but does not slow the others down. */
const MIN_POINTS_PER_SECOND = 200;

/** The cost of a message and its follow-up commands. It keeps the pacer from being stricter than the message limit. */
const POINTS_PER_TURN = 20;

const getPointsPerSecond = ({
  requestsPerAddressMinute,
  messagesPerAddressMinute,
}: Settings['limits']): number =>
  Math.max(
    MIN_POINTS_PER_SECOND,
    requestsPerAddressMinute / 60,
    (POINTS_PER_TURN * messagesPerAddressMinute) / 60,
  );

export function createLimits({
  store,
  vault,
  background,
  log,
  getLimits,
  trustedProxies,
}: LimitsDependencies): Limits {
  const notifyOwner = createOwnerNotifier({ store, background, log });
  const rateLimits = createRateLimits({ store, getLimits, trustedProxies, notifyOwner });
  const pacer = createPacer(() => getPointsPerSecond(getLimits()));
  return {
    rateLimits,
    pacer,
    ...createCommandBodyReader({ rateLimits, pacer }),
    getRequester: createRequesterResolver(vault),
    tokenBudget: createTokenBudget(notifyOwner),
    storageBudget: createStorageBudget({ store, getLimits, notifyOwner }),
  };
}
