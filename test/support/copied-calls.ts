import type { Store } from '../../server/platform/database/store.ts';
import { createId } from './visitor.ts';

const INSERT_BATCH_SIZE = 1_000;

/** Inserts `copyCount` copies of the ended call `id`, each `intervalMs` before the previous one. */
export async function copyCall(
  { db }: Store,
  id: string,
  copyCount: number,
  intervalMs: number,
): Promise<void> {
  const row = await db.selectFrom('calls').selectAll().where('id', '=', id).executeTakeFirstOrThrow();
  const data = JSON.parse(row.data);
  const copies = Array.from({ length: copyCount }, (_, index) => {
    const timestamp = row.created_at - (index + 1) * intervalMs;
    const moves = data.moves.map((move) => ({ ...move, at: new Date(timestamp).toISOString() }));
    const times = { created_at: timestamp, ended_at: timestamp };
    return {
      ...row,
      ...times,
      id: createId(),
      seq: -index - 1,
      rev: 0,
      data: JSON.stringify({ ...data, moves }),
    };
  });
  while (copies.length) await db.insertInto('calls').values(copies.splice(0, INSERT_BATCH_SIZE)).execute();
}
