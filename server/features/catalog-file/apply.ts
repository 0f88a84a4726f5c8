// Applying a catalog file is a merge: records and fields that the file omits are unchanged.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { McpServer } from '../../../protocol/admin/mcp-servers.ts';
import { ApiName, ImportedApi } from '../../../protocol/admin/openapi.ts';
import { Webhook, WebhookName } from '../../../protocol/admin/webhooks.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { Draft, RecordChange } from '../../catalog/draft.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import type { Vault } from '../../platform/secrets/vault.ts';
import type { RemoteExecutors } from '../../tools/executors/remote-executor.ts';
import { assertValidPreview, listPreviewIssues } from '../../tools/checks/preview-issues.ts';
import { patchSettings } from '../settings/patch-settings.ts';
import { restoreCredentials } from '../../tools/credentials/restore-credentials.ts';
import { removeGrant } from '../mcp-import/grant-connection.ts';
import { attachGrant, canKeepGrant } from '../mcp-oauth/attach-grant.ts';
import { saveMcpServer, getMcpServerTools } from '../mcp-import/save.ts';
import { assertAllowedDomain } from '../../platform/outbound/outbound.ts';
import { createConflictError, parseInput } from '../../platform/errors.ts';
import { removeWebhook, saveWebhook } from '../webhooks/save.ts';
import { applyTools } from './apply-tools.ts';
import { SECTIONS, type Section } from './format.ts';
import { type ParsedCatalogFile, RecordFields } from './parse.ts';
import { formatNames } from './report.ts';
import { validateInheritanceChange } from '../../tools/inheritance/validate-inheritance.ts';
import { maskRecord } from '../../../tool-runtime/credentials/records.ts';

interface ApplyOptions {
  /** Deletes the records that a section of the file does not list. */
  prune?: boolean;
  /** Lets the file turn the kill switch off, or end a pause. */
  resume?: boolean;
}

export interface ApplyDependencies {
  executors: RemoteExecutors;
  vault: Vault;
}

export interface ApplyResult {
  changes: RecordChange[];
  /** Warnings and hints for the operator. */
  notes: string[];
  /** The catalog with the changes applied. */
  snapshot: Snapshot;
}

const STOP_SETTINGS = ['killSwitch', 'paused'] as const;

const validateName = (schema: z.ZodType, name: string) => parseInput(z.object({ name: schema }), { name });

/** A file that was exported before Connect, or elsewhere, says `connection: null`. That must not end the grant. */
function applyMcpServer(
  draft: Draft,
  { executors }: ApplyDependencies,
  name: string,
  server: McpServer,
  notes: string[],
): void {
  const keepsGrant = canKeepGrant(draft.current, name, server);
  if (keepsGrant)
    notes.push(
      `mcpServers.${name} keeps its connected account, and stays closed to guests. To let the file set its rule, remove its "connection: null".`,
    );
  saveMcpServer(draft, executors, name, keepsGrant ? attachGrant(name, server) : server);
}

function applyRecord(
  draft: Draft,
  dependencies: ApplyDependencies,
  section: Exclude<Section, 'tools'>,
  name: string,
  fields: JsonObject,
  notes: string[],
): void {
  const stored = draft.current[section].get(name);
  // Masked first, so that a new URL can't inherit another origin's credentials.
  const merged = restoreCredentials(section, { ...maskRecord(section, stored), ...fields }, stored);
  if (isDeepStrictEqual(merged, stored)) return;
  if (section === 'mcpServers')
    return applyMcpServer(draft, dependencies, name, parseInput(McpServer, merged), notes);
  validateName(section === 'apis' ? ApiName : WebhookName, name);
  if (section === 'apis') return draft.put('apis', name, parseInput(ImportedApi, merged));
  const webhook = parseInput(Webhook, merged);
  if (webhook.url !== draft.current.webhooks.get(name)?.url)
    assertAllowedDomain(draft.current.settings, new URL(webhook.url));
  if (saveWebhook(draft, dependencies.vault, name, webhook))
    notes.push(
      `webhooks.${name} is new. Get a signing secret for it in the console, or with POST /api/webhooks/${name}/secret.`,
    );
}

function removeRecord(draft: Draft, section: Section, name: string): void {
  const [[dependentTool] = []] = section === 'mcpServers' ? getMcpServerTools(draft.current, name) : [];
  if (dependentTool)
    throw createConflictError(
      `The MCP server "${name}" is not in the file, but its tool "${dependentTool}" would remain.`,
    );
  if (section === 'mcpServers') removeGrant(draft, name);
  if (section === 'webhooks') removeWebhook(draft, name);
  else draft.remove(section, name);
}

/** Warns of each preview that was valid until `draft` changed or deleted its read tool. */
function describeBrokenPreviews({ base, current }: Draft): string[] {
  return [...current.tools.keys()].flatMap((name) => {
    const [issue] = listPreviewIssues(current, name);
    return issue && !listPreviewIssues(base, name).length
      ? `tools.${name} can no longer show its preview. ${issue.path}: ${issue.message}.`
      : [];
  });
}

/** Applies `file` to `draft`. Throws a 400 `ApiError` that lists the line and path of each invalid value. */
export function applyCatalogFile(
  draft: Draft,
  dependencies: ApplyDependencies,
  file: ParsedCatalogFile,
  options: ApplyOptions,
): ApplyResult {
  const { content } = file;
  const notes: string[] = [];
  file.collectErrors((runAtPath) => {
    const settings = { ...content.settings };
    for (const setting of STOP_SETTINGS) {
      if (settings[setting] !== false || !draft.current.settings[setting] || options.resume) continue;
      delete settings[setting];
      notes.push(`settings.${setting} stays on. To let the file turn it off, add --resume.`);
    }
    runAtPath(['settings'], () => patchSettings(draft, settings));

    for (const name of content.connections ?? [])
      if (!draft.current.connections.has(name))
        notes.push(`There is no connection "${name}" here. A file holds only its name.`);
    for (const section of SECTIONS.filter((section) => section !== 'tools'))
      for (const [name, fields] of Object.entries(content[section] ?? {}))
        runAtPath([section, name], () =>
          applyRecord(draft, dependencies, section, name, parseInput(RecordFields, fields), notes),
        );
    applyTools(draft, dependencies.executors, content, { runAtPath, notes, prune: options.prune });

    for (const section of SECTIONS.toReversed()) {
      const listedRecords = content[section];
      const unlistedNames = listedRecords
        ? [...draft.current[section].keys()].filter((name) => !Object.hasOwn(listedRecords, name))
        : [];
      if (options.prune) {
        for (const name of unlistedNames) runAtPath([section], () => removeRecord(draft, section, name));
      } else if (unlistedNames.length) {
        notes.push(
          `${section} not in the file, and kept (--prune deletes them): ${formatNames(unlistedNames)}.`,
        );
      }
    }

    for (const change of draft.listChanges())
      runAtPath([change.collection, change.name], () => validateInheritanceChange(draft, change));
    // Last, because a preview may name a tool that the file defines later, or prunes.
    for (const name of Object.keys(content.tools ?? {}))
      runAtPath(['tools', name], () => assertValidPreview(draft, name));
  });
  notes.push(...describeBrokenPreviews(draft));
  return { changes: draft.listChanges(), notes, snapshot: draft.current };
}
