// The three-way merge of a re-imported tool: it takes the document's changes and keeps the owner's edits.
import { isDeepStrictEqual } from 'node:util';
import type { OffReason } from '../../../../protocol/admin/openapi.ts';
import { raiseModeRules } from '../../../../protocol/tools/explicit-mode.ts';
import type { HttpTool } from '../../../../protocol/tools/http.ts';
import { findCredentials } from '../../../../tool-runtime/credentials/records.ts';
import { getUrlOrigin } from '../../../../tool-runtime/credentials/slots.ts';
import { getInputSchema } from '../../../../tool-runtime/http/template/arguments.ts';
import { listArgumentPolicyIssues } from '../../../tools/checks/argument-policy-issues.ts';
import { getBaseUrlOf } from './operation-paths.ts';
import { keepReferencedNames, listEditedArguments, listSettingArguments } from './argument-names.ts';
import { computeGroupDigest, getGroupDigest } from './digests.ts';
import { findMergeBase, type StoredTool } from './merge-base.ts';
import { mergeFields } from './merge-fields.ts';
import { getFieldKey, joinRequest, splitRequest } from './request-fields.ts';

export type AccessSettings = Partial<Pick<HttpTool, 'connection' | 'runsOn' | 'forwardToken'>>;

/** The access settings that `options` gives. An omitted one leaves each tool's value as it is. */
export const pickAccessSettings = ({ connection, runsOn, forwardToken }: AccessSettings): AccessSettings =>
  Object.fromEntries(
    Object.entries({ connection, runsOn, forwardToken }).filter(([, value]) => value !== undefined),
  );

export interface ImportedTool {
  operation: string;
  tool: HttpTool;
  /** `tool` before its credential parameters were omitted. */
  converted: HttpTool;
}

export interface MergeOptions {
  access: AccessSettings;
  /** Whether this change gives the import its first inline credential. */
  gainsCredential?: boolean;
  /** The names by which settings outside the tool, such as `boundArguments`, refer to its arguments. */
  referencedArguments: string[];
}

export interface MergedTool {
  tool: HttpTool;
  /** The document's version under the argument names of `tool`. It is the base of the next merge. */
  base: HttpTool;
  /** An edit of the owner's overrides a change in the document, or the import's base URL. */
  hasConflict: boolean;
  /** Set if the merge creates the tool disabled, or disables it. */
  offReason?: OffReason;
}

/** Returns why the owner's decision to enable `before` does not cover `after`, if it does not. */
export function findAccessChange(
  before: HttpTool,
  after: HttpTool,
  gainsCredential = false,
): OffReason | undefined {
  if (gainsCredential && !before.connection) return 'connection';
  if (after.connection !== null && after.connection !== before.connection) return 'connection';
  if (after.request.method !== before.request.method) return 'method_changed';
  if (getUrlOrigin(after.request.url) === getUrlOrigin(before.request.url)) return undefined;
  return after.forwardToken || findCredentials('tools', after).length ? 'origin_changed' : undefined;
}

const countPolicyIssues = (tool: HttpTool) => listArgumentPolicyIssues(tool, getInputSchema(tool)).length;

function mergeRequest(stored: StoredTool, source: ImportedTool, { referencedArguments }: MergeOptions) {
  const { current, matchesBase, isExact } = findMergeBase(stored, source.converted);
  const baseUrl = getBaseUrlOf(source.tool.request.url, source.operation);
  const versions = { current, imported: splitRequest(source.tool, baseUrl), matchesBase };
  const referencedNames = new Set([
    ...[...referencedArguments, ...listSettingArguments(stored.tool)].flatMap((path) => [
      path,
      path.split('.')[0]!,
    ]),
    ...listEditedArguments(versions),
  ]);
  const renamed = keepReferencedNames(versions, referencedNames);
  const imported = renamed ?? versions.imported;
  const { fields, hasConflict, hasLostUserField } = mergeFields({ ...versions, imported });
  const hasLostArgument = referencedNames
    .values()
    .map((name) => getFieldKey('argument', name))
    .some((key) => current.has(key) && !fields.has(key));
  return {
    // An unchanged request keeps its key order, and so the fingerprint of its waiting calls.
    definition: isDeepStrictEqual(fields, current) ? {} : joinRequest(fields),
    base: imported === versions.imported ? source.tool : { ...source.tool, ...joinRequest(imported) },
    hasConflict: hasConflict || !isExact || fields.get(getFieldKey('baseUrl'))?.value !== baseUrl,
    hasLostReference: !renamed || hasLostArgument || hasLostUserField,
  };
}

export function mergeImportedTool(
  stored: StoredTool,
  source: ImportedTool,
  options: MergeOptions,
): MergedTool {
  const { tool: current, record } = stored;
  const { definition, base, hasLostReference, ...request } = mergeRequest(stored, source, options);
  const tool: HttpTool = { ...current, ...options.access, ...definition };
  let { hasConflict } = request;
  for (const key of ['title', 'description', 'tags'] as const) {
    const [currentDigest, importedDigest] = [current, base].map((item) => computeGroupDigest(item, key));
    const baseDigest = getGroupDigest(record.digest, key) ?? currentDigest;
    if (currentDigest === baseDigest) Object.assign(tool, { [key]: base[key] });
    else if (importedDigest !== baseDigest && importedDigest !== currentDigest) hasConflict = true;
  }
  // An undefined key would make an unchanged tool differ from its stored form.
  if (!tool.tags) delete tool.tags;
  if (tool.request.method !== current.request.method)
    Object.assign(tool, { permission: base.permission, mode: null, idempotent: false });
  if (tool.modeRules) tool.modeRules = raiseModeRules(tool.modeRules, current.permission, tool.permission);

  const isSettingBroken = hasLostReference || countPolicyIssues(tool) > countPolicyIssues(current);
  const offReason =
    findAccessChange(current, tool, options.gainsCredential) ??
    (isSettingBroken ? 'argument_missing' : undefined);
  if (!offReason || !current.enabled) return { tool, base, hasConflict };
  return { tool: { ...tool, enabled: false }, base, hasConflict, offReason };
}
