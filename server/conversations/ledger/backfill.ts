import type { Catalog } from '../../catalog/catalog.ts';
import type { Store } from '../../platform/database/store.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import { parseCallRow, toCallRow } from '../calls/stored-call.ts';

export interface BackfillDependencies {
  store: Store;
  catalog: Catalog;
  toolResolver: ToolResolver;
}

/**
 * Adds `requestFingerprint` to the open calls from release 0.1.0, which any edit of their tool would otherwise
 * cancel. A server adds it when it reevaluates a call; this is for a command that edits tools before then.
 * It bypasses `Conversations.update`, so it resumes no turn.
 */
export async function backfillRequestFingerprints({
  store: { db },
  catalog,
  toolResolver,
}: BackfillDependencies): Promise<void> {
  const rows = await db
    .selectFrom('calls')
    .selectAll()
    .where('expires_at', 'is not', null)
    .where('data', 'not like', '%"requestFingerprint":%')
    // An ability has no request, so its calls are not loaded.
    .where('data', 'not like', '%"kind":"ability","runsOn":"page"%')
    .execute();
  for (const row of rows) {
    const call = parseCallRow(row);
    const tool = toolResolver.findTool(catalog.current, undefined, call.toolName);
    if (!tool?.getRequestFingerprint || tool.getFingerprint() !== call.fingerprint) continue;
    call.requestFingerprint = tool.getRequestFingerprint();
    // Compare-and-set, since a server may have changed the call concurrently.
    await db
      .updateTable('calls')
      .set({ data: toCallRow(call, row.rev).data })
      .where('id', '=', row.id)
      .where('data', '=', row.data)
      .execute();
  }
}
