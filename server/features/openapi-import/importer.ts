import {
  ImportedApi,
  type ImportProgress,
  type ImportResult,
  type OpenApiImport,
} from '../../../protocol/admin/openapi.ts';
import { MAX_DOCUMENT_BYTES } from '../../../protocol/limits.ts';
import type { ModelRegistry } from '../../assistant/providers/models.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import { createDraft, type Draft } from '../../catalog/draft.ts';
import { prepareEdit } from '../../catalog/prepare-edit.ts';
import type { Background } from '../../platform/background/background.ts';
import type { Store } from '../../platform/database/store.ts';
import type { Outbound } from '../../platform/outbound/outbound.ts';
import { restoreCredentials } from '../../tools/credentials/restore-credentials.ts';
import { createDocumentTooLargeError } from '../../platform/documents/text.ts';
import { countCallsCancelledBy } from '../../conversations/ledger/impact.ts';
import { createConflictError, createInvalidRequestError } from '../../platform/errors.ts';
import type { RemoteExecutors } from '../../tools/executors/remote-executor.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import { convertDocument } from './convert-document.ts';
import { downloadDocument } from './download.ts';
import { measureImportCost } from './import-cost.ts';
import { assertConnectionExists } from './imported-tools.ts';
import { pickAccessSettings } from './merge/merge-tool.ts';
import { assertNameAvailable, stageImport, type ImportPlan } from './stage-import.ts';
import { stageSuggestedOutputs } from './stage-suggested-outputs.ts';
import { createBaseUrlError } from './servers.ts';
import { applySettingsPatch } from './source-settings.ts';
import { validateInheritance } from '../../tools/inheritance/validate-inheritance.ts';

type ProgressListener = (step: ImportProgress) => void;

export interface OpenApiImporterDependencies {
  store: Store;
  catalog: Catalog;
  executors: RemoteExecutors;
  toolResolver: ToolResolver;
  outbound: Outbound;
  background: Background;
  models: ModelRegistry;
}

export interface OpenApiImporter {
  /**
   * Converts the document of `request` and saves its tools, or only previews them if `request.dryRun` is set.
   * Rejects with a 409 while `MAX_CONCURRENT_IMPORTS` imports are running.
   */
  importDocument(request: OpenApiImport, actor: string, onProgress?: ProgressListener): Promise<ImportResult>;
}

/** Each import uses a worker thread with a large heap. */
const MAX_CONCURRENT_IMPORTS = 4;

export function createOpenApiImporter({
  catalog,
  executors,
  outbound,
  background,
  store,
  toolResolver,
  models,
}: OpenApiImporterDependencies): OpenApiImporter {
  let runningCount = 0;

  async function createImportPlan(request: OpenApiImport, onProgress: ProgressListener): Promise<ImportPlan> {
    const { name, document, url, baseUrl, operations, exclude, createOnly, dryRun: _, ...options } = request;
    if (document !== undefined && url)
      throw createInvalidRequestError('Give "document" or "url", and not both.');
    if (Buffer.byteLength(document ?? '') > MAX_DOCUMENT_BYTES) throw createDocumentTooLargeError();
    assertNameAvailable(catalog.current, request);
    const stored = catalog.current.apis.get(name);
    const urls = { ...(url && { url }), ...(baseUrl !== undefined && { baseUrl }) };
    const api = {
      ...(stored ?? ImportedApi.parse({})),
      ...options,
      ...restoreCredentials('apis', urls, stored),
    };
    assertConnectionExists(catalog.current, api);

    let source = { text: document ?? '', documentUrl: api.url };
    if (document === undefined) {
      if (!api.url)
        throw createInvalidRequestError(
          'Give the OpenAPI document as text in "document", or its address in "url".',
        );
      onProgress({ stage: 'fetching', done: 0, total: 0 });
      source = await downloadDocument(outbound.fetch, api.url, background.signal);
    }
    onProgress({ stage: 'parsing', done: 0, total: 0 });
    const conversion = await convertDocument(
      { ...source, baseUrl: api.baseUrl },
      onProgress,
      background.signal,
    );
    if (conversion.baseUrl.startsWith('/') && (api.connection || api.runsOn === 'server'))
      throw createBaseUrlError('Requests from the server need a host, and the document names none.');
    return { name, api, access: pickAccessSettings(request), operations, exclude, createOnly, conversion };
  }

  async function runImport(
    request: OpenApiImport,
    actor: string,
    onProgress: ProgressListener,
  ): Promise<ImportResult> {
    const plan = await createImportPlan(request, onProgress);
    const total = Math.min(plan.conversion.total, plan.operations?.length ?? Infinity);
    async function applyPlan(draft: Draft) {
      // From the draft, so that a rule which was saved during the conversion is not overwritten.
      const stored = draft.current.apis.get(plan.name);
      const api = applySettingsPatch(plan.api, {
        stored,
        patch: request,
        defaultUrl: plan.conversion.baseUrl,
      });
      const result = await stageImport(draft, executors, { ...plan, api }, (done) =>
        onProgress({ stage: 'checking', done, total }),
      );
      await stageSuggestedOutputs(draft, plan.name, plan.conversion);
      validateInheritance(draft);
      return result;
    }

    if (request.dryRun) {
      const draft = createDraft(await catalog.refresh());
      const preview = await applyPlan(draft);
      return {
        ...preview,
        ...(await measureImportCost({ toolResolver, models }, draft.current, preview.operations)),
        cancelledCalls: await countCallsCancelledBy({ db: store.db, toolResolver }, draft.current),
      };
    }
    const preparedEdit = await prepareEdit(catalog, applyPlan);
    onProgress({ stage: 'saving', done: 0, total: 0 });
    const { operations: _, ...result } = await preparedEdit.save(actor);
    return result;
  }

  return {
    async importDocument(request, actor, onProgress = () => {}) {
      if (runningCount >= MAX_CONCURRENT_IMPORTS)
        throw createConflictError(
          `${MAX_CONCURRENT_IMPORTS} imports are under way. Try again when one has finished.`,
        );
      runningCount++;
      return background.track(runImport(request, actor, onProgress)).finally(() => runningCount--);
    },
  };
}
