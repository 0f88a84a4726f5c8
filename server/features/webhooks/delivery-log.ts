import { isSuccessfulAttempt, type Attempt, type Delivery } from '../../../protocol/admin/webhooks.ts';
import { parseRetryAfterMs } from '../../../protocol/http-headers.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import type { Store } from '../../platform/database/store.ts';
import type { Tables } from '../../platform/database/tables.ts';
import type { AttemptResult } from './attempt.ts';
import { TEST_EVENT_TYPE } from '../../platform/outbox/queue.ts';

export type DeliveryRow = Tables['deliveries'];

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
/** The delay after each failed automatic attempt. When they are exhausted, the delivery fails. */
const RETRY_DELAYS_MS = [5_000, MINUTE, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, DAY, DAY];
const MAX_MANUAL_ATTEMPTS = 20;
const MAX_FINISHED_DELIVERIES = 1_000;
const RETENTION_MS = 30 * DAY;
const HTTP_GONE = 410;

/** Release 0.1.0 stored attempts without `number`. */
const parseAttempts = (row: DeliveryRow): Attempt[] =>
  (JSON.parse(row.attempts) as AttemptResult[]).map((attempt, index) => ({ number: index + 1, ...attempt }));

export const toDeliveryView = (row: DeliveryRow, { webhooks }: Snapshot): Delivery => ({
  id: row.id,
  webhook: row.webhook,
  type: row.type,
  state: row.state,
  payload: row.payload,
  attempts: parseAttempts(row),
  createdAt: new Date(row.created_at).toISOString(),
  nextAttemptAt:
    row.next_at === null || !webhooks.get(row.webhook)?.enabled ? null : new Date(row.next_at).toISOString(),
});

/** Returns the columns of `row` after one more attempt: its history, its state and the time of the next attempt. */
export function applyAttempt(
  row: DeliveryRow,
  { retryAfter, ...result }: AttemptResult,
  now: number,
): Pick<DeliveryRow, 'attempts' | 'state' | 'next_at'> {
  const previousAttempts = parseAttempts(row);
  const allAttempts = [
    ...previousAttempts,
    { ...result, number: (previousAttempts.at(-1)?.number ?? 0) + 1 },
  ];
  const droppedAttempts = allAttempts.filter(({ manual }) => manual).slice(0, -MAX_MANUAL_ATTEMPTS);
  const attempts = JSON.stringify(allAttempts.filter((attempt) => !droppedAttempts.includes(attempt)));
  const finishDelivery = (state: DeliveryRow['state']) => ({ attempts, state, next_at: null });
  if (isSuccessfulAttempt(result)) return finishDelivery('delivered');
  if (row.state !== 'pending') return finishDelivery(row.state);
  if (result.status === HTTP_GONE || row.type === TEST_EVENT_TYPE) return finishDelivery('failed');
  // A manual attempt neither consumes nor postpones the automatic ones.
  if (result.manual) return { attempts, state: row.state, next_at: row.next_at };
  const delayMs = RETRY_DELAYS_MS[previousAttempts.filter(({ manual }) => !manual).length];
  if (!delayMs) return finishDelivery('failed');

  const retryAfterMs = Math.min(DAY, parseRetryAfterMs(retryAfter, now));
  // Jitter spreads the retries, so that a receiver that has just recovered does not get them all at once.
  const next_at = now + Math.round(Math.max(retryAfterMs, delayMs * (1 + Math.random() / 10)));
  return { attempts, state: row.state, next_at };
}

/** Deletes deliveries older than 30 days, and each webhook's finished deliveries beyond the newest 1,000. */
export async function pruneDeliveryLog({ db }: Store): Promise<void> {
  await db
    .deleteFrom('deliveries')
    .where('created_at', '<', Date.now() - RETENTION_MS)
    .execute();
  for (const { webhook } of await db.selectFrom('deliveries').select('webhook').distinct().execute()) {
    const oldestRetained = db
      .selectFrom('deliveries')
      .select('created_at')
      .where('webhook', '=', webhook)
      .where('state', '!=', 'pending')
      .orderBy('created_at', 'desc')
      .limit(1)
      .offset(MAX_FINISHED_DELIVERIES - 1);
    await db
      .deleteFrom('deliveries')
      .where('webhook', '=', webhook)
      .where('state', '!=', 'pending')
      .where('created_at', '<', oldestRetained)
      .execute();
  }
}
