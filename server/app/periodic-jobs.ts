import { warmToolCache } from '../assistant/tool-selection/warm-cache.ts';
import { deleteUnusedAbilityLists } from '../conversations/ability-lists.ts';
import { applyRetention, RETENTION_INTERVAL_MS } from '../features/audit/retention.ts';
import { deleteExpiredFlows } from '../features/mcp-oauth/pending-flows.ts';
import { checkDueMcpServers } from '../features/mcp-import/scheduled-checks.ts';
import { pruneDeliveryLog } from '../features/webhooks/delivery-log.ts';
import { deletePastDailyUsage } from '../platform/limits/daily-usage.ts';
import { deleteUnusedVectors } from '../platform/text-search/vector-store.ts';
import type { Services } from './services.ts';

/** `name` is the `task` field of the log line that reports a failure. */
type PeriodicJob = [name: string, intervalMs: number, task: () => Promise<unknown>];

const SECOND = 1_000;
const MINUTE = 60 * SECOND;

function listPeriodicJobs(services: Services): PeriodicJob[] {
  const { store, catalog, ledger, turns, webhooks, usage, storageBudget, browserTests } = services;
  return [
    // A CLI command changes a SQLite catalog without publishing an event.
    ['catalog', SECOND, catalog.refresh],
    ['calls', SECOND, ledger.endOverdueCalls],
    ['turns', SECOND, turns.resumeOverdueTurns],
    ['webhooks', SECOND, webhooks.sendDue],
    ['usage', SECOND, usage.flush],
    ['storage budget', SECOND, storageBudget.flush],
    ['embeddings', SECOND, services.semanticSearch.refresh],
    ['WAL purge', SECOND, async () => store.walPurge?.retry()],
    // A hold can also end through a change in the visitor's claims, which triggers no catalog change event.
    ['reevaluation', MINUTE, ledger.reevaluateWaitingCalls],
    ['connections', MINUTE, services.credentials.retryFailedConnections],
    ['delivery log', MINUTE, () => pruneDeliveryLog(store)],
    ['browser tests', MINUTE, browserTests.deleteExpired],
    ['quotas', MINUTE, services.quotas.maintainCharges],
    ['OAuth flows', 10 * MINUTE, () => deleteExpiredFlows(store)],
    ['MCP checks', MINUTE, () => checkDueMcpServers(services)],
    ['daily usage', 10 * MINUTE, () => deletePastDailyUsage(store.db)],
    ['ability lists', 10 * MINUTE, () => deleteUnusedAbilityLists(store.db)],
    ['unused vectors', 60 * MINUTE, () => deleteUnusedVectors(store.db)],
    ['retention', RETENTION_INTERVAL_MS, () => applyRetention(services)],
  ];
}

/** Starts the work that no request triggers. Every server runs all of it, and the database prevents duplicates. */
export function startPeriodicJobs(services: Services): void {
  const { store, catalog, background, ledger, turns, webhooks } = services;
  const updateSearchIndex = () => services.search.updateIndex(catalog.current, () => background.isDraining);

  // On events.
  store.subscribe('catalog', () => void background.run('catalog', catalog.refresh));
  store.subscribe('deliveries', () => void background.run('webhooks', webhooks.sendDue));
  catalog.onChange(() => {
    void background.run('reevaluation', ledger.reevaluateWaitingCalls);
    void background.run('model', turns.preloadModel);
    void background.run('tools', () => warmToolCache(services));
    void background.run('search', updateSearchIndex);
    void background.run('embeddings', services.semanticSearch.refresh);
  });

  // At startup.
  void background.run('embeddings', services.semanticSearch.refresh);
  void background.run('model', turns.preloadModel);
  void background.run('tools', () => warmToolCache(services));
  void background.run('search', updateSearchIndex);
  void background.run('reevaluation', ledger.reevaluateWaitingCalls);

  for (const [name, intervalMs, task] of listPeriodicJobs(services))
    background.runPeriodically(intervalMs, name, task);
}
