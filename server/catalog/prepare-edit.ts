import type { Transaction } from '../platform/database/store.ts';
import type { Catalog } from './catalog.ts';
import { createDraft, type Draft } from './draft.ts';

export interface PreparedEdit<Result> {
  /** What the edit returned for the catalog as it was when prepared. */
  result: Result;
  /** Whether the edit changed that catalog. */
  hasChanges: boolean;
  /** Commits the edit, with `additionalEdit` in the same transaction. Not calling it makes the edit a dry run. */
  save(actor: string, additionalEdit?: (draft: Draft, tx: Transaction) => Promise<void>): Promise<Result>;
}

/**
 * Runs a slow edit outside the catalog's exclusive lock, which blocks every call from starting. `save` runs `edit`
 * again only if the catalog has changed in the meantime.
 */
export async function prepareEdit<Result>(
  catalog: Catalog,
  edit: (draft: Draft) => Result | Promise<Result>,
): Promise<PreparedEdit<Result>> {
  const preparedDraft = createDraft(await catalog.refresh());
  const result = await edit(preparedDraft);
  return {
    result,
    hasChanges: preparedDraft.listChanges().length > 0,
    save: (actor, additionalEdit) =>
      catalog.change(actor, async (draft, tx) => {
        const savedResult = draft.tryMerge(preparedDraft) ? result : await edit(draft);
        await additionalEdit?.(draft, tx);
        return savedResult;
      }),
  };
}
