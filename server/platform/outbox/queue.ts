// The webhook outbox: events are stored in `deliveries`, from which the webhook sender delivers them.
import type { Alert } from '../../../protocol/admin/alerts.ts';
import type { Webhook, WebhookEvent } from '../../../protocol/admin/webhooks.ts';
import { stringifyExact } from '../../../protocol/exact-json.ts';
import { generateId } from '../digest.ts';
import type { Transaction } from '../database/store.ts';

export const TEST_EVENT_TYPE = 'webhook.test';

/** The store, or one of its transactions. */
type QueueTarget = Pick<Transaction, 'db' | 'publish'>;

interface OutboxEvent {
  type: WebhookEvent;
  /** The visitor whose data the event contains. */
  visitor?: string;
  /** Called only if a webhook subscribes to the event. */
  data(): unknown;
}

/** Stores a delivery of `event` to one webhook, due immediately, and returns its id. */
export async function enqueueDelivery(
  tx: QueueTarget,
  webhook: string,
  event: { type: string; visitor?: string; data: unknown },
): Promise<string> {
  const now = Date.now();
  const id = `msg_${generateId()}`;
  const payload = stringifyExact({
    type: event.type,
    timestamp: new Date(now).toISOString(),
    data: event.data,
  });
  await tx.db
    .insertInto('deliveries')
    .values({
      id,
      webhook,
      type: event.type,
      visitor_id: event.visitor ?? null,
      payload,
      state: 'pending',
      attempts: '[]',
      created_at: now,
      next_at: now,
    })
    .execute();
  tx.publish('deliveries');
  return id;
}

/** Queues `event` for each subscribed webhook. Call it in the transaction that causes the event, so both are atomic. */
export async function enqueueWebhookEvent(
  tx: QueueTarget,
  { webhooks }: { webhooks: ReadonlyMap<string, Webhook> },
  event: OutboxEvent,
): Promise<void> {
  for (const [name, { enabled, events }] of webhooks)
    if (enabled && events.includes(event.type))
      await enqueueDelivery(tx, name, { ...event, data: event.data() });
}

/** Queues `alert.raised`. It reads the webhooks from the database, since an alert can precede the catalog's loading. */
export async function enqueueAlertEvent(
  target: QueueTarget,
  alert: Pick<Alert, 'kind' | 'message'>,
): Promise<void> {
  const rows = await target.db
    .selectFrom('records')
    .select(['name', 'value'])
    .where('collection', '=', 'webhooks')
    .where('value', '!=', 'null')
    .execute();
  const webhooks = new Map(rows.map(({ name, value }) => [name, JSON.parse(value) as Webhook]));
  await enqueueWebhookEvent(target, { webhooks }, { type: 'alert.raised', data: () => alert });
}
