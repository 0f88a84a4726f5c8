import { LRUCache } from 'lru-cache';
import type { AlertKind } from '../../../protocol/admin/alerts.ts';
import type { Background } from '../background/background.ts';
import type { Logger } from '../logger.ts';
import { raiseAlert } from '../outbox/alerts.ts';
import type { Store } from '../database/store.ts';

/** Raises an alert in the background. */
export type NotifyOwner = (kind: AlertKind, message: string, detail?: { proxyAddress?: string }) => void;

const REPEAT_INTERVAL_MS = 60_000;

interface OwnerNotifierDependencies {
  store: Store;
  background: Background;
  log: Logger;
}

/** Visitors trigger these alerts, so each kind is stored and logged at most once a minute. */
export function createOwnerNotifier({ store, background, log }: OwnerNotifierDependencies): NotifyOwner {
  const recentKinds = new LRUCache<AlertKind, true>({ max: 16, ttl: REPEAT_INTERVAL_MS });
  return (kind, message, detail) => {
    if (recentKinds.has(kind)) return;
    recentKinds.set(kind, true);
    log.warn({ alert: kind }, message);
    void background.run('alert', () => store.transact((tx) => raiseAlert(tx, kind, message, detail)));
  };
}
