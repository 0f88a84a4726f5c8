// Delivers the outbox. A server leases a delivery by moving its `next_at` past the maximum duration of an attempt.
// Other servers skip it until then, and retry it if that server has crashed.
import type { WebhookEvent } from '../../../protocol/admin/webhooks.ts';
import type { Background } from '../../platform/background/background.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import { createNotFoundError } from '../../platform/errors.ts';
import type { Store, Transaction } from '../../platform/database/store.ts';
import type { Vault } from '../../platform/secrets/vault.ts';
import { RESPONSE_TIMEOUT_MS, attemptDelivery, type AttemptResult } from './attempt.ts';
import { applyAttempt, type DeliveryRow } from './delivery-log.ts';
import { enqueueDelivery, TEST_EVENT_TYPE } from '../../platform/outbox/queue.ts';
import { getWebhookSecretName } from './save.ts';

export interface WebhookSender {
  /** Starts the deliveries that are due, up to the concurrency limit. It does not wait for their responses. */
  sendDue(): Promise<void>;
  /** Attempts `row` once, regardless of its schedule, and returns the updated row. */
  sendNow(row: DeliveryRow, trigger?: Pick<AttemptResult, 'manual'>): Promise<DeliveryRow>;
  /** Queues and attempts a test event, which is never retried. */
  sendTest(webhook: string): Promise<DeliveryRow>;
}

interface WebhookSenderDependencies {
  store: Store;
  catalog: Catalog;
  vault: Vault;
  background: Background;
  fetch: typeof fetch;
}

const LEASE_MS = 4 * RESPONSE_TIMEOUT_MS;
/** Concurrent requests from one server to one webhook, in each lane. A slow receiver fills only its own lanes. */
const LANE_CONCURRENCY = 8;
/** `approval.requested` has a separate lane, so it never waits behind other events. */
const LANES = ['approvals', 'others'] as const;
type Lane = (typeof LANES)[number];
const APPROVAL_EVENT: WebhookEvent = 'approval.requested';

const selectDue = ({ db }: Pick<Transaction, 'db'>, webhook: string, lane: Lane) =>
  db
    .selectFrom('deliveries')
    .select('id')
    .where('webhook', '=', webhook)
    .where('type', lane === 'approvals' ? '=' : '!=', APPROVAL_EVENT)
    .where('next_at', '<=', Date.now());

const buildLeaseUpdate = ({ db }: Transaction) =>
  db.updateTable('deliveries').set({ next_at: Date.now() + LEASE_MS });

export function createWebhookSender({
  store,
  catalog,
  vault,
  background,
  fetch,
}: WebhookSenderDependencies): WebhookSender {
  /** By `webhook/lane`. */
  const inFlightCounts = new Map<string, number>();
  let isPolling = false;
  let isPollRequested = false;

  const getInFlightCount = (laneKey: string) => inFlightCounts.get(laneKey) ?? 0;
  const addInFlightCount = (laneKey: string, delta: number) =>
    inFlightCounts.set(laneKey, getInFlightCount(laneKey) + delta);

  const recordAttempt = (id: string, result: AttemptResult) =>
    store.transact(async ({ db, locksRows, publish }) => {
      const query = db.selectFrom('deliveries').selectAll().where('id', '=', id);
      const row = await (locksRows ? query.forUpdate() : query).executeTakeFirst();
      if (!row) return undefined;
      const columns = applyAttempt(row, result, Date.now());
      await db.updateTable('deliveries').set(columns).where('id', '=', id).execute();
      publish('deliveries');
      return { ...row, ...columns };
    });

  /** Makes one attempt. Undefined if the delivery or its webhook was deleted, or the server is shutting down. */
  async function sendDelivery(
    { id, webhook: name, payload }: DeliveryRow,
    trigger?: Pick<AttemptResult, 'manual'>,
  ) {
    const { webhooks, secrets } = catalog.current;
    const webhook = webhooks.get(name);
    const sealed = secrets.get(getWebhookSecretName(name));
    if (!webhook || !sealed) return undefined;
    const message = {
      id,
      payload,
      url: webhook.url,
      secret: vault.unseal(getWebhookSecretName(name), sealed),
    };
    const result = await attemptDelivery(fetch, message, background.signal).catch(() => undefined);
    if (result) return background.persist(() => recordAttempt(id, { ...result, ...trigger }));
    // Aborted by shutdown, which does not count as an attempt. Another server may retry immediately.
    const pending = store.db.updateTable('deliveries').where('id', '=', id).where('state', '=', 'pending');
    await pending.set({ next_at: Date.now() }).execute();
    return undefined;
  }

  const claimDeliveries = (webhook: string, lane: Lane, limit: number) =>
    store.transact(async (tx) => {
      if (!(await catalog.getLockedSnapshot(tx)).webhooks.get(webhook)?.enabled) return [];
      const due = selectDue(tx, webhook, lane).orderBy('next_at').limit(limit);
      const ids = (await (tx.locksRows ? due.forUpdate().skipLocked() : due).execute()).map(({ id }) => id);
      return ids.length ? buildLeaseUpdate(tx).where('id', 'in', ids).returningAll().execute() : [];
    });

  async function startLane(webhook: string, lane: Lane) {
    const laneKey = `${webhook}/${lane}`;
    const freeSlotCount = LANE_CONCURRENCY - getInFlightCount(laneKey);
    if (!freeSlotCount || !(await selectDue(store, webhook, lane).limit(1).executeTakeFirst())) return;
    for (const row of await claimDeliveries(webhook, lane, freeSlotCount)) {
      addInFlightCount(laneKey, 1);
      void background.run('webhook', () =>
        sendDelivery(row).finally(() => {
          addInFlightCount(laneKey, -1);
          void background.run('webhooks', sendDue);
        }),
      );
    }
  }

  async function startDueDeliveries() {
    for (const lane of LANES)
      for (const [name, { enabled }] of catalog.current.webhooks) if (enabled) await startLane(name, lane);
  }

  async function sendDue() {
    isPollRequested = true;
    if (isPolling) return;
    isPolling = true;
    try {
      while (isPollRequested && !background.isDraining) {
        isPollRequested = false;
        await startDueDeliveries();
      }
    } finally {
      isPolling = false;
    }
  }

  async function sendNow(row: DeliveryRow, trigger?: Pick<AttemptResult, 'manual'>) {
    const updatedRow = await sendDelivery(row, trigger);
    if (!updatedRow) throw createNotFoundError('Webhook', row.webhook);
    return updatedRow;
  }

  return {
    sendDue,
    sendNow,

    async sendTest(webhook) {
      const row = await store.transact(async (tx) => {
        const id = await enqueueDelivery(tx, webhook, { type: TEST_EVENT_TYPE, data: { webhook } });
        return buildLeaseUpdate(tx).where('id', '=', id).returningAll().executeTakeFirstOrThrow();
      });
      return sendNow(row);
    },
  };
}
