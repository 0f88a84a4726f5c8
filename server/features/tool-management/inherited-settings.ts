import type {
  InheritedSettings,
  SimilarArgumentsQuery,
  ToolWithSimilarArguments,
} from '../../../protocol/admin/tools.ts';
import type { SourceSettings } from '../../../protocol/tools/source-settings.ts';
import type { Tool } from '../../../protocol/tools/tool.ts';
import { maskRecord } from '../../../tool-runtime/credentials/records.ts';
import { findGoverningSource } from '../../catalog/import-source.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { iterateCooperatively } from '../../platform/cooperative-iteration.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import { getToolSchema, listDeclaredNames } from '../../tools/inheritance/argument-paths.ts';
import { listSimilarArguments } from '../../tools/inheritance/similar-arguments.ts';

/** Cached by record, since a list builds the view of every tool. */
const maskedSettings = new WeakMap<object, SourceSettings>();
const similarArgumentsByTool = new WeakMap<ResolvedTool, string[]>();

export function describeInheritedSettings(
  snapshot: Snapshot,
  name: string,
  tool: Tool,
  resolved: ResolvedTool | undefined,
): InheritedSettings | undefined {
  const source = findGoverningSource(snapshot, name, tool);
  if (!source || !resolved || tool.kind === 'ability') return undefined;
  const { rule, headers, boundArguments } = maskedSettings.getOrInsertComputed(source.record, () =>
    maskRecord(source.collection, source.record),
  );
  const entries = (resolved.binding?.paths ?? []).map(({ container, name: argumentName, boundName }) => [
    container === undefined ? argumentName : `${container}.${argumentName}`,
    boundArguments?.[boundName],
  ]);
  const openNames = listDeclaredNames(resolved.inputSchema);
  return {
    source: source.name,
    rule: rule ?? null,
    headers: headers ?? {},
    boundArguments: Object.fromEntries(entries),
    omittedArguments: listDeclaredNames(getToolSchema(tool)).filter(
      (declared) => !openNames.includes(declared),
    ),
    similarArguments: similarArgumentsByTool.getOrInsertComputed(resolved, () =>
      listSimilarArguments(resolved.inputSchema, Object.keys(boundArguments ?? {})),
    ),
  };
}

/** Lists the enabled tools in which a caller chooses an argument that is named like a bound one. */
export async function listToolsWithSimilarArguments(
  toolResolver: ToolResolver,
  snapshot: Snapshot,
  query: SimilarArgumentsQuery,
): Promise<ToolWithSimilarArguments[]> {
  const items: ToolWithSimilarArguments[] = [];
  for await (const resolved of iterateCooperatively(toolResolver.listRemoteTools(snapshot))) {
    const { name, title, kind, enabled } = resolved;
    if (!enabled || kind !== (query.kind ?? kind)) continue;
    const inherited = describeInheritedSettings(snapshot, name, snapshot.tools.get(name)!, resolved);
    if (!inherited?.similarArguments.length) continue;
    const { source, similarArguments } = inherited;
    if (source === (query.source ?? source)) items.push({ name, title, source, similarArguments });
  }
  return items;
}
