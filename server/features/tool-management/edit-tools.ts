import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import { BulkChange, ToolView, omitDerivedFields } from '../../../protocol/admin/tools.ts';
import { getBulkActionPatch } from '../../../protocol/admin/bulk-actions.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { argumentPolicyFields } from '../../../protocol/tools/argument-policy.ts';
import { isDisabledByOwner, keepDisabled } from '../../../protocol/tools/mcp-changes.ts';
import { Tool } from '../../../protocol/tools/tool.ts';
import { maskRecord } from '../../../tool-runtime/credentials/records.ts';
import type { Draft } from '../../catalog/draft.ts';
import { mergePatch } from '../../catalog/merge-patch.ts';
import { reconcileMode } from '../../catalog/reconcile-mode.ts';
import { parseInput } from '../../platform/errors.ts';
import type { Vault } from '../../platform/secrets/vault.ts';
import { assertValidArgumentPolicy } from '../../tools/checks/argument-policy-issues.ts';
import { moveToolCredential } from '../../tools/credentials/move-credential.ts';
import { restoreCredentials } from '../../tools/credentials/restore-credentials.ts';
import type { RemoteExecutors } from '../../tools/executors/remote-executor.ts';
import { assertValidPreview } from '../../tools/checks/preview-issues.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import { saveTool } from '../../tools/save-tool.ts';
import { type DiscoveredAbilities, createToolViews } from './tool-views.ts';
import { validateInheritance } from '../../tools/inheritance/validate-inheritance.ts';

export interface ToolEditDependencies {
  toolResolver: ToolResolver;
  executors: RemoteExecutors;
  vault: Vault;
}

export interface ToolEdit {
  name: string;
  /** A tool, or a `ToolView` that was read and edited. It may have a `version`. */
  body: JsonObject;
  /** Merges `body` into the existing tool instead of replacing it. */
  isPatch: boolean;
  /** Moves an inline credential to a new connection. */
  moveCredential?: boolean;
}

const GOVERNANCE_FIELDS = [
  'enabled',
  'permission',
  'mode',
  'rule',
  'pinned',
  ...Object.keys(argumentPolicyFields),
];

/** Validates `edit`, applies it to `draft`, and returns the view of the saved tool. */
export function applyToolEdit(
  { toolResolver, executors, vault }: ToolEditDependencies,
  draft: Draft,
  discoveredAbilities: DiscoveredAbilities,
  { name, body, isPatch, moveCredential }: ToolEdit,
): ToolView {
  const views = createToolViews(toolResolver, draft.current, discoveredAbilities);
  const fields = omitDerivedFields(body);
  // Before the version check, so that patching a deleted tool is a 404 and not a stale save.
  const before = isPatch ? views.getRecord(name) : views.findRecord(name);
  draft.expectVersion('tools', name, body.version);
  // The patch is merged into the masked record, so that a new URL cannot inherit another origin's credentials.
  const submitted = parseInput(
    Tool,
    isPatch
      ? mergePatch(maskRecord('tools', views.getRecord(name)), fields, (key) => key === 'request')
      : fields,
  );
  // A view that is sent back has `effectiveMode`. If a field has the stored value, the owner did not choose it now.
  const isChosen = (field: 'mode' | 'modeRules') =>
    field in fields && !('effectiveMode' in body && isDeepStrictEqual(fields[field], before?.[field]));
  let tool = reconcileMode(restoreCredentials('tools', submitted, before), {
    before,
    isModeChosen: isChosen('mode'),
    areRulesChosen: isChosen('modeRules'),
    page: discoveredAbilities.get(name),
  });
  if (isDisabledByOwner(fields)) tool = keepDisabled(tool);
  if (moveCredential) tool = moveToolCredential(draft, vault, tool);
  // Skips validation, so that a tool can be disabled or restricted even if its definition is no longer valid.
  const isGovernanceOnly =
    isPatch &&
    !moveCredential &&
    fields.enabled !== true &&
    Object.keys(fields).every((key) => GOVERNANCE_FIELDS.includes(key));
  if (isGovernanceOnly) draft.put('tools', name, tool);
  else saveTool(draft, executors, name, tool);
  validateInheritance(draft);
  assertValidPreview(draft, name);
  assertValidArgumentPolicy(executors, tool, before);
  return views.toView(name, tool);
}

/** Applies `action` to each tool in `names`, and returns the names of those that changed. */
export function applyBulkChange(
  { toolResolver, executors }: ToolEditDependencies,
  draft: Draft,
  discoveredAbilities: DiscoveredAbilities,
  { names, action }: z.infer<typeof BulkChange>,
): string[] {
  const views = createToolViews(toolResolver, draft.current, discoveredAbilities);
  const changedNames: string[] = [];
  for (const name of names) {
    const before = views.getRecord(name);
    const patch = getBulkActionPatch(action, views.toView(name, before));
    if (action === 'disable' && before.kind === 'mcp') draft.put('tools', name, keepDisabled(before));
    if (!patch) continue;
    const tool = reconcileMode(
      { ...before, ...patch },
      { before, isModeChosen: 'mode' in patch, page: discoveredAbilities.get(name) },
    );
    if (patch.enabled) saveTool(draft, executors, name, tool);
    else draft.put('tools', name, tool);
    changedNames.push(name);
  }
  return changedNames;
}
