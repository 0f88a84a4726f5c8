import { DryRunQuery, DryRunResult } from '../../../../protocol/admin/dry-run.ts';
import { ImportOptionsPatch, ImportOptionsResult } from '../../../../protocol/admin/openapi.ts';
import { createDraft, type Draft } from '../../../catalog/draft.ts';
import { prepareEdit } from '../../../catalog/prepare-edit.ts';
import { countCallsCancelledBy } from '../../../conversations/ledger/impact.ts';
import { stageImportOptions } from '../../../features/openapi-import/stage-options.ts';
import type { RemoteExecutors } from '../../../tools/executors/remote-executor.ts';
import { defineRoute, type Route } from '../routing/define-route.ts';
import type { DryRunDependencies } from '../routing/dry-run.ts';

export function createImportOptionsRoutes({
  catalog,
  executors,
  store,
  toolResolver,
}: DryRunDependencies & { executors: RemoteExecutors }): Route[] {
  return [
    defineRoute({
      method: 'PATCH',
      path: '/openapi/:name',
      summary: 'Change the options of an import, without its document.',
      query: DryRunQuery,
      body: ImportOptionsPatch,
      reply: ImportOptionsResult.extend(DryRunResult.partial().shape),
      async handle({ params: { name }, query, body, actor }) {
        const edit = (draft: Draft) => stageImportOptions(draft, executors, name, body);
        if (!query.dryRun) return (await prepareEdit(catalog, edit)).save(actor.name);
        const draft = createDraft(await catalog.refresh());
        const result = await edit(draft);
        const cancelledCalls = await countCallsCancelledBy({ db: store.db, toolResolver }, draft.current);
        return { ...result, dryRun: true as const, cancelledCalls };
      },
    }),
  ];
}
