// Changes the options of an import without its document.
import { isDeepStrictEqual } from 'node:util';
import type {
  ImportedApi,
  ImportOptionsPatch,
  ImportOptionsResult,
} from '../../../protocol/admin/openapi.ts';
import type { HttpTool } from '../../../protocol/tools/http.ts';
import type { Draft } from '../../catalog/draft.ts';
import { iterateCooperatively } from '../../platform/cooperative-iteration.ts';
import { createNotFoundError } from '../../platform/errors.ts';
import { restoreCredentials } from '../../tools/credentials/restore-credentials.ts';
import type { RemoteExecutors } from '../../tools/executors/remote-executor.ts';
import { validateInheritance } from '../../tools/inheritance/validate-inheritance.ts';
import { findCommonNames, omitCredentialParameters } from './credential-parameters.ts';
import {
  assertConnectionExists,
  findSharedBaseUrl,
  getCredentialContext,
  getImportedTools,
} from './imported-tools.ts';
import { moveToBaseUrl } from './merge/merge-base.ts';
import { findAccessChange, pickAccessSettings } from './merge/merge-tool.ts';
import { applySettingsPatch, hasInlineCredential } from './source-settings.ts';
import { saveTool } from '../../tools/save-tool.ts';

const CUSTOM_URL_REASON = 'Its URL does not start with the import’s base URL. Change it in the editor.';

/** Applies the base URL and the access settings of `patch` to each tool. Returns the tools' records with the changes. */
async function stageTools(
  draft: Draft,
  executors: RemoteExecutors,
  source: string,
  patch: ImportOptionsPatch,
  api: ImportedApi,
) {
  const result: ImportOptionsResult = { changed: [], switchedOff: [], skipped: [] };
  const records = { ...api.tools };
  const access = pickAccessSettings(patch);
  const tools = getImportedTools(draft.current, source);
  const previousBaseUrl = findSharedBaseUrl(draft.current, source);
  const commonNames = findCommonNames([...tools.values()]);
  const boundNames = Object.keys(api.boundArguments ?? {});
  const sendsInlineCredential = hasInlineCredential(api);
  const gainsCredential = sendsInlineCredential && !hasInlineCredential(draft.current.apis.get(source));
  for await (const [name, current] of iterateCooperatively([...tools])) {
    const stored = { tool: current, record: records[name]!, ...previousBaseUrl };
    const moved = patch.baseUrl ? moveToBaseUrl(stored, api.baseUrl!.replace(/\/+$/, '')) : stored;
    if (moved) records[name] = moved.record;
    else result.skipped.push({ operation: stored.record.operation, reason: CUSTOM_URL_REASON });

    let tool: HttpTool = { ...(moved ?? stored).tool, ...access };
    if (access.connection || access.forwardToken || gainsCredential) {
      const context = {
        ...getCredentialContext(draft.current, tool, sendsInlineCredential),
        commonNames,
        boundNames,
      };
      tool = omitCredentialParameters(tool, context).tool;
    }
    const isSwitchedOff = current.enabled && !!findAccessChange(current, tool, gainsCredential);
    if (!isSwitchedOff && isDeepStrictEqual(tool, current)) continue;
    saveTool(draft, executors, name, isSwitchedOff ? { ...tool, enabled: false } : tool);
    result.changed.push(name);
    if (isSwitchedOff) result.switchedOff.push(name);
  }
  return { result, records };
}

/** Applies `patch` to the import named `source`. Throws an `ApiError` if one of its tools would be invalid. */
export async function stageImportOptions(
  draft: Draft,
  executors: RemoteExecutors,
  source: string,
  patch: ImportOptionsPatch,
): Promise<ImportOptionsResult> {
  const stored = draft.current.apis.get(source);
  if (!stored) throw createNotFoundError('Import', source);
  const { baseUrl } = patch;
  const api = applySettingsPatch(
    {
      ...stored,
      ...pickAccessSettings(patch),
      ...(baseUrl && restoreCredentials('apis', { baseUrl }, stored)),
    },
    {
      stored,
      patch,
      defaultUrl: stored.credentialOrigin ?? (findSharedBaseUrl(draft.current, source).sharedBaseUrl || '/'),
    },
  );
  assertConnectionExists(draft.current, patch);
  const { result, records } = await stageTools(draft, executors, source, patch, api);
  draft.put('apis', source, { ...api, tools: records });
  validateInheritance(draft);
  return result;
}
