import type { z } from 'zod';
import type { List } from '../../../protocol/admin/lists.ts';
import { Delivery, DeliveryQuery } from '../../../protocol/admin/webhooks.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import type { Database } from '../../platform/database/engine.ts';
import { buildCursorCondition, paginateByTime, parseTimeCursor } from '../../platform/database/paging.ts';
import type { Tables } from '../../platform/database/tables.ts';
import { createNotFoundError } from '../../platform/errors.ts';
import { toDeliveryView } from './delivery-log.ts';

/** Throws a 404 `ApiError` if there is no delivery with this `id`. */
export async function getDeliveryRow(db: Database, id: string): Promise<Tables['deliveries']> {
  const row = await db.selectFrom('deliveries').selectAll().where('id', '=', id).executeTakeFirst();
  if (!row) throw createNotFoundError('Delivery', id);
  return row;
}

/** Reads one page of the deliveries of the webhook `webhookName`, newest first. */
export async function listDeliveries(
  db: Database,
  snapshot: Snapshot,
  webhookName: string,
  { state, limit, cursor }: z.infer<typeof DeliveryQuery>,
): Promise<List<Delivery>> {
  let query = db.selectFrom('deliveries').selectAll().where('webhook', '=', webhookName);
  if (state) query = query.where('state', '=', state);
  const rows = await query
    .where(buildCursorCondition(parseTimeCursor(cursor), 'created_at', 'id'))
    .orderBy('created_at', 'desc')
    .orderBy('id', 'desc')
    .limit(limit + 1)
    .execute();
  const deliveries = rows.map((row) => toDeliveryView(row, snapshot));
  return paginateByTime(deliveries, limit, ({ id, createdAt }) => ({ id, at: Date.parse(createdAt) }));
}
