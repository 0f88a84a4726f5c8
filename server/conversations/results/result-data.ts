// The `call_results` table. It is apart from `calls`, whose rows the history, streams and audit lists load.
import type { Database } from '../../platform/database/engine.ts';
import type { ConversationTransaction } from '../transaction.ts';

/** `dataJson` is the data as a JSON string, which escapes NUL and lone surrogates. */
export async function insertResultData(
  { tx, cost }: ConversationTransaction,
  callId: string,
  dataJson: string,
): Promise<void> {
  await tx.db.insertInto('call_results').values({ call_id: callId, data: dataJson }).execute();
  cost.recordInsert(Buffer.byteLength(dataJson));
}

export async function deleteResultData({ tx }: ConversationTransaction, callId: string): Promise<void> {
  await tx.db.deleteFrom('call_results').where('call_id', '=', callId).execute();
}

/** Returns undefined if the call's row has all of its data. */
export async function readResultData(db: Database, callId: string): Promise<string | undefined> {
  const row = await db
    .selectFrom('call_results')
    .select('data')
    .where('call_id', '=', callId)
    .executeTakeFirst();
  return row && (JSON.parse(row.data) as string);
}
