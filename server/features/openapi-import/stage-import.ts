import type { ImportedApi, ImportResult, OperationPreview } from '../../../protocol/admin/openapi.ts';
import { maskRecord } from '../../../tool-runtime/credentials/records.ts';
import type { HttpTool } from '../../../protocol/tools/http.ts';
import type { Draft } from '../../catalog/draft.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import type { RemoteExecutors } from '../../tools/executors/remote-executor.ts';
import { iterateCooperatively } from '../../platform/cooperative-iteration.ts';
import { ApiError } from '../../platform/errors.ts';
import type { Conversion } from './convert-document.ts';
import { getImportedTools } from './imported-tools.ts';
import type { AccessSettings } from './merge/merge-tool.ts';
import { selectOperations, type OperationSelection } from './select-operations.ts';
import { createOperationStager } from './stage-operation.ts';
import { stagePreviews } from './stage-previews.ts';
import { assignToolNames } from './tool-names.ts';

export interface ImportPlan extends OperationSelection {
  name: string;
  /** The import record to store. New tools take their access settings from it. */
  api: ImportedApi;
  /** The access settings given in this request, which also apply to existing tools. */
  access: AccessSettings;
  createOnly?: boolean;
  conversion: Conversion;
}

/** Throws a conflict if `createOnly` is set and an import has the name `name`. */
export function assertNameAvailable(
  { apis }: Snapshot,
  { name, createOnly }: Pick<ImportPlan, 'name' | 'createOnly'>,
): void {
  if (!createOnly || !apis.has(name)) return;
  const message = `An import named "${name}" exists already. Choose another name, or import that one again.`;
  throw new ApiError(409, 'conflict', message, { issues: [{ path: 'name', message }] });
}

/** Applies `plan` to `draft`, and returns the changes with a preview of each operation. */
export async function stageImport(
  draft: Draft,
  executors: RemoteExecutors,
  plan: ImportPlan,
  onProgress: (doneCount: number) => void,
): Promise<ImportResult & { operations: OperationPreview[] }> {
  assertNameAvailable(draft.current, plan);
  const { name: source, access, conversion } = plan;
  const previousTools = draft.current.apis.get(source)?.tools ?? {};
  const api = { ...plan.api, tools: previousTools };
  const existingTools = getImportedTools(draft.current, source);
  const names = assignToolNames(source, conversion.outcomes, previousTools);
  const { selected, excluded } = selectOperations(conversion.outcomes, names, plan);
  const documentToolNames = new Set(names.values());
  // An excluded tool keeps its record, so that a later import creates it disabled.
  const toolRecords = Object.fromEntries(
    Object.entries(previousTools).filter(([name]) => documentToolNames.has(name)),
  );
  const { title, baseUrl } = conversion;
  const operations: OperationPreview[] = [];
  const result: ImportResult = {
    title,
    ...maskRecord('apis', { baseUrl }),
    added: [],
    changed: [],
    removed: [],
    skipped: [],
    switchedOff: [],
    kept: [],
    paired: [],
  };

  const convertedOperations = conversion.outcomes.filter((outcome) => 'tool' in outcome);
  const stageOperation = createOperationStager(draft, executors, {
    source,
    api,
    access,
    convertedOperations,
  });
  let firstError: ApiError | undefined;
  for await (const outcome of iterateCooperatively(selected)) {
    const { operation } = outcome;
    const name = names.get(operation)!;
    try {
      if ('tool' in outcome) {
        const { preview, record, hasConflict } = stageOperation(name, outcome);
        operations.push(preview);
        toolRecords[name] = record;
        if (preview.offReason && preview.status === 'changed') result.switchedOff.push(name);
        if (hasConflict) result.kept.push(name);
      } else {
        result.skipped.push({ operation, reason: outcome.reason });
      }
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      result.skipped.push({ operation, reason: error.message });
      firstError ??= error;
    }
    onProgress(operations.length + result.skipped.length);
  }

  // If every tool was rejected, the cause is the import itself, such as a host that is not allowed.
  if (firstError && !operations.length) throw firstError;

  const excludedNames = new Set(excluded.map(({ operation }) => names.get(operation)));
  result.removed = [...existingTools.keys()].filter(
    (name) => !documentToolNames.has(name) || excludedNames.has(name),
  );
  for (const name of result.removed) draft.remove('tools', name);

  const responseShapes = new Map(
    convertedOperations.flatMap(({ operation, responseShape }) =>
      responseShape ? [[names.get(operation)!, responseShape]] : [],
    ),
  );
  const toolNames = operations.map(({ name }) => name);
  const previewChanges = await stagePreviews(draft, { toolRecords, toolNames, responseShapes });
  const stagedTools = draft.current.tools as ReadonlyMap<string, HttpTool>;
  for (const operation of operations) {
    const { name } = operation;
    if (operation.status === 'unchanged' && previewChanges.has(name)) operation.status = 'changed';
    if (operation.status !== 'unchanged') result[operation.status].push(name);
    operation.previewTool = stagedTools.get(name)?.preview?.tool;
    if (operation.previewTool) result.paired.push(name);
  }
  if (operations.length || draft.current.apis.has(source))
    draft.put('apis', source, { ...api, tools: toolRecords });
  return { ...result, operations };
}
