import { sql } from 'kysely';
import { CallQuery } from '../../../protocol/admin/calls.ts';
import type { List } from '../../../protocol/admin/lists.ts';
import type { Call } from '../../conversations/calls/call.ts';
import { readCall } from '../../conversations/call-repository.ts';
import type { Database } from '../../platform/database/engine.ts';
import { paginateByTime, parseTimeCursor } from '../../platform/database/paging.ts';
import { createNotFoundError } from '../../platform/errors.ts';
import { readCallPage } from './call-pages.ts';

/** An owner may read every call. An approver may read only those that were held for staff approval. */
export type CallScope = 'all' | 'staff_approval';

const isInScope = (scope: CallScope, call: Call) => scope === 'all' || !!call.staffApproval;

/** Throws the same 404 for a call outside `scope` as for a missing one. */
export async function getVisibleCall(db: Database, scope: CallScope, id: string): Promise<Call> {
  const call = await readCall(db, id);
  if (!call || !isInScope(scope, call)) throw createNotFoundError('Call', id);
  return call;
}

/** Reads one page of the calls in `scope` that match `query`, newest first. */
export async function listVisibleCalls(
  db: Database,
  scope: CallScope,
  query: CallQuery,
): Promise<List<Call>> {
  const { state, tool, conversation, cursor, limit } = query;
  const conditions = Object.entries({ state, tool, conversation_id: conversation })
    .filter(([, value]) => value)
    .map(([column, value]) => sql<boolean>`${sql.ref(column)} = ${value}`);
  // A prefilter on the stored key of `staffApproval`. An input schema can contain the same text, so `isInScope` decides.
  if (scope !== 'all') conditions.push(sql<boolean>`data like '%"staff":{%'`);
  const { calls, pageSize } = await readCallPage(db, {
    conditions,
    before: parseTimeCursor(cursor),
    limit,
    isIncluded: (call) => isInScope(scope, call),
  });
  return paginateByTime(calls, pageSize, ({ createdAt, id }) => ({ at: createdAt, id }));
}
