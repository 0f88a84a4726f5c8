import type { DryRunResult } from '../../../../protocol/admin/dry-run.ts';
import type { Catalog } from '../../../catalog/catalog.ts';
import type { Store } from '../../../platform/database/store.ts';
import type { ToolResolver } from '../../../tools/resolver.ts';
import type { Actor } from './define-route.ts';
import { countCallsCancelledBy } from '../../../conversations/ledger/impact.ts';
import { createDraft, type Draft } from '../../../catalog/draft.ts';

export interface DryRunDependencies {
  store: Store;
  catalog: Catalog;
  toolResolver: ToolResolver;
}

/** Applies `edit` to a draft that is then discarded, and counts the waiting calls that saving it would cancel. */
export function countCancelledCalls(
  { catalog, store, toolResolver }: DryRunDependencies,
  edit: (draft: Draft) => unknown,
): Promise<number> {
  const draft = createDraft(catalog.current);
  edit(draft);
  return countCallsCancelledBy({ db: store.db, toolResolver }, draft.current);
}

/** Saves `edit` as `catalog.change` does. With `query.dryRun`, saves nothing and returns a `DryRunResult`. */
export async function changeOrDryRun<Result>(
  dependencies: DryRunDependencies,
  { actor, query }: { actor: Actor; query: { dryRun?: boolean } },
  edit: (draft: Draft) => Result,
): Promise<Result | DryRunResult> {
  if (!query.dryRun) return dependencies.catalog.change(actor.name, edit);
  return { dryRun: true, cancelledCalls: await countCancelledCalls(dependencies, edit) };
}
