import type { EarlierCall, EarlierCalls } from '../../../protocol/admin/calls.ts';
import { parseExact } from '../../../protocol/exact-json.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { Call } from '../../conversations/calls/call.ts';
import { findVisitor } from '../../conversations/visitors/visitors.ts';
import type { Store } from '../../platform/database/store.ts';
import { buildCallConditions } from './audit-log.ts';
import { readCallPage } from './call-pages.ts';

const MAX_EARLIER_CALLS = 10;
/** Longer arguments don't fit a row of the list. */
const MAX_LISTED_ARGS_LENGTH = 2_000;

/** An approver can read this for a call outside their scope, so it has no result and no preview. */
const toEarlierCall = (call: Call): EarlierCall => ({
  id: call.id,
  state: call.state,
  args: call.argsJson.length > MAX_LISTED_ARGS_LENGTH ? null : (parseExact(call.argsJson) as JsonObject),
  approvedBy: call.staffApproval?.approvedBy ?? null,
  createdAt: new Date(call.createdAt).toISOString(),
});

/**
 * Lists the latest other calls of the same tool by the same user, in any browser, or by the same guest. While `call`
 * waits for staff, that includes calls made after it, since they bear on the decision too.
 */
export async function listEarlierCalls(store: Store, call: Call): Promise<EarlierCalls> {
  // `call.userId` is null if the visitor signed in after the proposal.
  const user = (await findVisitor(store, call.visitorId))?.user_id;
  const subject = user ? { user } : { visitor: call.visitorId };
  const { calls, pageSize } = await readCallPage(store.db, {
    conditions: buildCallConditions({ ...subject, tool: call.toolName }),
    before: call.state === 'awaiting_staff' ? undefined : { at: call.createdAt, id: call.id },
    limit: MAX_EARLIER_CALLS,
    isIncluded: ({ id, previewOf }) => id !== call.id && !previewOf,
  });
  return { items: calls.slice(0, pageSize).map(toEarlierCall), hasMore: calls.length > pageSize };
}
