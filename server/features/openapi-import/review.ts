// The enabled tools that a new import would create disabled. They keep their switch until the owner decides.
import type {
  Concern,
  ImportedToolRecord,
  ReviewDecision,
  ToolToReview,
} from '../../../protocol/admin/openapi.ts';
import type { HttpTool } from '../../../protocol/tools/http.ts';
import { getToolLabel, toSnakeCase } from '../../../protocol/tools/names.ts';
import type { Draft } from '../../catalog/draft.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { iterateCooperatively } from '../../platform/cooperative-iteration.ts';
import { createNotFoundError } from '../../platform/errors.ts';
import { findConcern } from './concerns.ts';
import { getImportedTools } from './imported-tools.ts';
import { parseOperationKey } from './merge/operation-paths.ts';
import { DEPRECATION_NOTICE, listHeadlines } from './operation-text.ts';

interface ImportedToolEntry {
  source: string;
  name: string;
  tool: HttpTool;
  record: ImportedToolRecord;
}

const listEntries = (snapshot: Snapshot): ImportedToolEntry[] =>
  [...snapshot.apis].flatMap(([source, api]) =>
    Array.from(getImportedTools(snapshot, source), ([name, tool]) => ({
      source,
      name,
      tool,
      record: api.tools[name]!,
    })),
  );

/** An earlier release stored no concern and no response schema, and a deprecation only as the description's prefix. */
const getConcern = ({ source, name, tool, record }: ImportedToolEntry): Concern | undefined =>
  record.concern ??
  findConcern({
    ...parseOperationKey(record.operation),
    names: [record.operationId ?? name.slice(toSnakeCase(source).length), ...listHeadlines(tool)],
    isDeprecated: tool.description.startsWith(DEPRECATION_NOTICE),
  });

export async function listToolsToReview(snapshot: Snapshot): Promise<ToolToReview[]> {
  const items: ToolToReview[] = [];
  for await (const entry of iterateCooperatively(listEntries(snapshot))) {
    const { source, name, tool, record } = entry;
    const concern = tool.enabled && getConcern(entry);
    if (!concern || concern.kind === record.reviewed) continue;
    const title = getToolLabel({ name, title: tool.title });
    items.push({ name, title, source, operation: record.operation, concern });
  }
  return items;
}

/** Throws a 404 if one of `tools` is not an imported tool. */
export function stageReviewDecision(draft: Draft, { tools, action }: ReviewDecision): void {
  const entryByName = new Map(listEntries(draft.current).map((entry) => [entry.name, entry]));
  const entries = tools.map((name) => {
    const entry = entryByName.get(name);
    if (!entry) throw createNotFoundError('Imported tool', name);
    return entry;
  });
  for (const [source, sourceEntries] of Map.groupBy(entries, (entry) => entry.source)) {
    const api = draft.current.apis.get(source)!;
    const records = { ...api.tools };
    for (const entry of sourceEntries) {
      const concern = getConcern(entry);
      if (concern) records[entry.name] = { ...entry.record, reviewed: concern.kind };
      if (action === 'disable') draft.put('tools', entry.name, { ...entry.tool, enabled: false });
    }
    draft.put('apis', source, { ...api, tools: records });
  }
}
