// Predicts the effect of a catalog change on the calls that are waiting.
import type { Page } from '../../../protocol/wire/commands.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { iterateCooperatively } from '../../platform/cooperative-iteration.ts';
import type { Database } from '../../platform/database/engine.ts';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import { parseVisitorClaims } from '../visitors/visitors.ts';
import { areArgumentsValid } from './arguments.ts';
import { evaluateCallPolicy } from '../calls/call-policy.ts';
import type { Call } from '../calls/call.ts';
import { IS_NOT_PREVIEW_READ } from '../calls/preview-reads.ts';
import { parseCallRow } from '../calls/stored-call.ts';

const BATCH_SIZE = 50;

/** A catalog change can't alter a page, so an ability is assumed to be as `call` recorded it. */
function findCallTool(toolResolver: ToolResolver, snapshot: Snapshot, call: Call): ResolvedTool | undefined {
  const { toolName: name, description, permission } = call;
  if (call.kind !== 'ability') return toolResolver.findTool(snapshot, undefined, name);
  const page = { url: '', context: {}, abilities: [{ name, description, permission }] };
  const tool = toolResolver.findTool(snapshot, page, name);
  return tool && { ...tool, getFingerprint: () => call.fingerprint };
}

/** Counts the waiting calls that would be denied or cancelled if `nextSnapshot` were saved. A hold does not count. */
export async function countCallsCancelledBy(
  { db, toolResolver }: { db: Database; toolResolver: ToolResolver },
  nextSnapshot: Snapshot,
): Promise<number> {
  const waitingCalls = await db
    .selectFrom('calls')
    .select('id')
    .where('expires_at', '>', Date.now())
    .where('state', '!=', 'running')
    .where(IS_NOT_PREVIEW_READ)
    .execute();
  let cancelledCount = 0;
  while (waitingCalls.length) {
    const ids = waitingCalls.splice(0, BATCH_SIZE).map(({ id }) => id);
    const rows = await db
      .selectFrom('calls')
      .innerJoin('conversations', 'conversations.id', 'calls.conversation_id')
      .innerJoin('visitors', 'visitors.id', 'calls.visitor_id')
      .selectAll('calls')
      .select(['claims', 'page'])
      .where('calls.id', 'in', ids)
      .execute();
    for await (const row of iterateCooperatively(rows)) {
      const call = parseCallRow(row);
      const { context = {} } = JSON.parse(row.page ?? '{}') as Partial<Page>;
      const { verdict } = evaluateCallPolicy(call, {
        tool: findCallTool(toolResolver, nextSnapshot, call),
        snapshot: nextSnapshot,
        visitor: { claims: parseVisitorClaims(row), context },
        // A sign-out is not an effect of the change.
        isVisitorRevoked: false,
        areArgumentsValid,
      });
      if (verdict === 'end') cancelledCount += 1;
    }
  }
  return cancelledCount;
}
