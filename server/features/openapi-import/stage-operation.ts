// Creates or updates the tool of one operation.
import { isDeepStrictEqual } from 'node:util';
import type {
  ImportedApi,
  ImportedToolRecord,
  OffReason,
  OperationPreview,
} from '../../../protocol/admin/openapi.ts';
import { getOwnProperty } from '../../../protocol/json.ts';
import type { HttpTool } from '../../../protocol/tools/http.ts';
import { getUrlOrigin } from '../../../tool-runtime/credentials/slots.ts';
import type { Draft } from '../../catalog/draft.ts';
import { createConflictError } from '../../platform/errors.ts';
import type { RemoteExecutors } from '../../tools/executors/remote-executor.ts';
import { saveTool } from '../../tools/save-tool.ts';
import { findCommonNames, omitCredentialParameters } from './credential-parameters.ts';
import { findSharedBaseUrl, getCredentialContext, getImportedTools } from './imported-tools.ts';
import { computeDocumentDigest, computeFieldDigests } from './merge/digests.ts';
import { mergeImportedTool, type AccessSettings, type MergedTool } from './merge/merge-tool.ts';
import { splitRequest } from './merge/request-fields.ts';
import { getBaseUrlOf } from './merge/operation-paths.ts';
import { hasInlineCredential } from './source-settings.ts';
import { listPreviewArguments } from './stage-previews.ts';
import type { ConvertedOperation } from './worker-messages.ts';

export interface OperationStage {
  /** The name of the import. */
  source: string;
  /** The import record to store, with the tools of the last import. New tools take their access settings from it. */
  api: ImportedApi;
  /** The access settings given in this request, which also apply to existing tools. */
  access: AccessSettings;
  /** Every operation of the document, selected or not. */
  convertedOperations: ConvertedOperation[];
}

export interface StagedOperation {
  preview: OperationPreview;
  record: ImportedToolRecord;
  hasConflict: boolean;
}

/** Returns a function that saves the tool `name` in `draft`. It throws an `ApiError` if the tool is invalid. */
export function createOperationStager(
  draft: Draft,
  executors: RemoteExecutors,
  { source, api, access, convertedOperations }: OperationStage,
): (name: string, converted: ConvertedOperation) => StagedOperation {
  const existingTools = getImportedTools(draft.current, source);
  const previousBaseUrl = findSharedBaseUrl(draft.current, source);
  const previewArguments = listPreviewArguments(draft.current, api.tools);
  const commonNames = findCommonNames(convertedOperations.map(({ tool }) => tool));
  const boundNames = Object.keys(api.boundArguments ?? {});
  const { connection, runsOn, forwardToken } = api;
  const sendsInlineCredential = hasInlineCredential(api);
  const hasCredential = !!connection || sendsInlineCredential;
  const gainsCredential = sendsInlineCredential && !hasInlineCredential(draft.current.apis.get(source));

  function findOffReason(name: string, { tool, concern }: ConvertedOperation): OffReason | undefined {
    if (concern) return concern.kind;
    if (tool.request.method === 'DELETE') return 'delete_method';
    if (hasCredential) return 'connection';
    return Object.hasOwn(api.tools, name) ? 'deleted_before' : undefined;
  }

  function createTool(name: string, base: HttpTool, offReason?: OffReason): MergedTool {
    if (draft.current.tools.has(name)) throw createConflictError(`Another tool has the name "${name}".`);
    const tool = { ...base, source, connection, runsOn, forwardToken, enabled: !offReason };
    return { tool, base, hasConflict: false, offReason };
  }

  return (name, converted) => {
    const { operation, id, concern } = converted;
    const current = existingTools.get(name);
    const previousRecord = current && getOwnProperty(api.tools, name);
    const route = current ? { ...current, ...access } : api;
    const { tool: imported, omittedNames } = omitCredentialParameters(converted.tool, {
      ...getCredentialContext(draft.current, route, sendsInlineCredential),
      commonNames,
      boundNames,
    });
    const { tool, base, hasConflict, offReason } = previousRecord
      ? mergeImportedTool(
          { tool: current, record: previousRecord, ...previousBaseUrl },
          { operation, tool: imported, converted: converted.tool },
          {
            access,
            gainsCredential,
            referencedArguments: [...boundNames, ...(previewArguments.get(name) ?? [])],
          },
        )
      : createTool(name, imported, findOffReason(name, converted));
    const status = !current ? 'added' : isDeepStrictEqual(current, tool) ? 'unchanged' : 'changed';
    // A converted schema is valid by construction.
    if (status !== 'unchanged') saveTool(draft, executors, name, tool, imported.inputSchema);

    // To enable a new tool is to decide on its concern. With a credential it is not, since then every tool needs that.
    const reviewed = previousRecord ? previousRecord.reviewed : !hasCredential && concern?.kind;
    const record = {
      operation,
      ...(id && { operationId: id }),
      digest: computeDocumentDigest(base),
      fieldDigests: computeFieldDigests(splitRequest(base, getBaseUrlOf(base.request.url, operation))),
      ...(previousRecord?.previewDigest && { previewDigest: previousRecord.previewDigest }),
      ...(concern && { concern }),
      ...(reviewed && { reviewed }),
    };
    const origin = getUrlOrigin(tool.request.url);
    const preview: OperationPreview = {
      operation,
      name,
      title: tool.title,
      tags: imported.tags ?? [],
      permission: tool.permission,
      enabled: tool.enabled,
      offReason,
      concern,
      credentialParameters: omittedNames.length ? omittedNames : undefined,
      keptOrigin: origin === getUrlOrigin(imported.request.url) ? undefined : origin || '/',
      status,
    };
    return { preview, record, hasConflict };
  };
}
