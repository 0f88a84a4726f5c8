import { isDeepStrictEqual } from 'node:util';
import { getOwnProperty, type JsonObject } from '../../../protocol/json.ts';
import { toObject } from '../../../protocol/display/schema.ts';
import { getPermission } from '../../../protocol/policy.ts';
import { hasSupersededRule, isModeSuperseded } from '../../../protocol/tools/explicit-mode.ts';
import { isDisabledByOwner, keepDisabled } from '../../../protocol/tools/mcp-changes.ts';
import { Tool } from '../../../protocol/tools/tool.ts';
import { reconcileMode } from '../../catalog/reconcile-mode.ts';
import { assertValidArgumentPolicy } from '../../tools/checks/argument-policy-issues.ts';
import { saveTool } from '../../tools/save-tool.ts';
import type { Draft } from '../../catalog/draft.ts';
import { parseInput } from '../../platform/errors.ts';
import { restoreCredentials } from '../../tools/credentials/restore-credentials.ts';
import type { RemoteExecutors } from '../../tools/executors/remote-executor.ts';
import { getMcpRoute } from '../mcp-import/save.ts';
import { stageImportRoutes } from './import-routes.ts';
import { type ParsedCatalogFile, RecordFields, type RunAtPath } from './parse.ts';

function applyTool(
  draft: Draft,
  executors: RemoteExecutors,
  name: string,
  fields: JsonObject,
  notes: string[],
): void {
  const before = draft.current.tools.get(name);
  const server =
    fields.kind === 'mcp' && typeof fields.source === 'string' && draft.current.mcpServers.get(fields.source);
  const base = fields.kind === undefined || fields.kind === before?.kind ? before : undefined;
  const submitted = parseInput(Tool, { ...base, ...(server && getMcpRoute(server)), ...fields });
  const tool = reconcileMode(restoreCredentials('tools', submitted, before), {
    before,
    isModeChosen: 'mode' in fields,
    areRulesChosen: 'modeRules' in fields,
  });
  if (before && isModeSuperseded(tool.mode, getPermission(before), getPermission(tool)))
    notes.push(
      `tools.${name} becomes ${getPermission(tool)}, but the file gives it the weaker mode ${tool.mode}. To follow the permission, write "mode: null".`,
    );
  if (before && hasSupersededRule(tool.modeRules, getPermission(before), getPermission(tool)))
    notes.push(
      `tools.${name} becomes ${getPermission(tool)}, but the file gives it a mode rule with a weaker mode.`,
    );
  if (tool.kind === 'mcp' && tool.removed && tool.enabled) {
    Object.assign(tool, { removed: { wasEnabled: true }, enabled: false });
    notes.push(`tools.${name} stays off: its MCP server no longer offers it.`);
  }
  if (tool.kind === 'mcp' && before?.kind === 'mcp' && before.change && !tool.change) {
    Object.assign(tool, { change: before.change, enabled: false });
    notes.push(`tools.${name} stays off: its MCP server has changed it. Accept the change in the console.`);
  }
  if (isDisabledByOwner(fields)) Object.assign(tool, keepDisabled(tool));
  // As in the admin API, disabling a tool skips validation, so it works even if the definition is no longer valid.
  if (isDeepStrictEqual(tool, before) || isDeepStrictEqual(tool, { ...before, enabled: false }))
    draft.put('tools', name, tool);
  else saveTool(draft, executors, name, tool);
  assertValidArgumentPolicy(executors, tool, before);
}

/** Applies the tools in the file, and what the file's imports change in the tools that it does not list. */
export function applyTools(
  draft: Draft,
  executors: RemoteExecutors,
  { tools, apis }: ParsedCatalogFile['content'],
  { runAtPath, notes, prune }: { runAtPath: RunAtPath; notes: string[]; prune?: boolean },
): void {
  const fileTools = tools ?? {};
  const overrides = new Map<string, JsonObject>();
  const sources = [...draft.current.apis.keys()];
  for (const source of sources) {
    const routes = stageImportRoutes(draft, source, toObject(getOwnProperty(apis ?? {}, source)), fileTools);
    notes.push(...routes.notes);
    for (const [name, fields] of routes.overrides)
      if (Object.hasOwn(fileTools, name)) overrides.set(name, fields);
      else if (!(prune && tools))
        runAtPath(['apis', source, 'tools', name], () => applyTool(draft, executors, name, fields, notes));
  }
  for (const [name, fields] of Object.entries(fileTools))
    runAtPath(['tools', name], () =>
      applyTool(
        draft,
        executors,
        name,
        { ...parseInput(RecordFields, fields), ...overrides.get(name) },
        notes,
      ),
    );
}
