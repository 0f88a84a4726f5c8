// Sets the previews of imported writes, and keeps what the owner has made of them.
import type { ImportedApi } from '../../../protocol/admin/openapi.ts';
import { getOwnProperty } from '../../../protocol/json.ts';
import type { HttpTool } from '../../../protocol/tools/http.ts';
import { listBodyPlaceholders } from '../../../tool-runtime/http/template/body.ts';
import type { Draft } from '../../catalog/draft.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { iterateCooperatively } from '../../platform/cooperative-iteration.ts';
import { computeDigest } from '../../platform/digest.ts';
import { createPreviewPairer, type ReadCandidate } from './pair-previews.ts';
import type { ResponseShape } from './response-shape.ts';

/** Sorts the arguments, because the editor and a catalog file may reorder them. */
function computePreviewDigest(preview: HttpTool['preview']): string | undefined {
  if (!preview) return undefined;
  const args = Object.entries(preview.args).sort(([a], [b]) => (a < b ? -1 : 1));
  return computeDigest(JSON.stringify([preview.tool, args, preview.fields])).slice(0, 8);
}

/** By tool name, the arguments that the previews which the owner has written or edited refer to. */
export function listPreviewArguments(
  { tools }: Snapshot,
  toolRecords: ImportedApi['tools'],
): Map<string, string[]> {
  const namesByTool = new Map<string, string[]>();
  for (const [name, tool] of tools) {
    if (tool.kind === 'ability' || !tool.preview) continue;
    if (computePreviewDigest(tool.preview) === getOwnProperty(toolRecords, name)?.previewDigest) continue;
    namesByTool.getOrInsert(name, []).push(...listBodyPlaceholders(tool.preview.args));
    namesByTool.getOrInsert(tool.preview.tool, []).push(...Object.keys(tool.preview.args));
  }
  return namesByTool;
}

export interface PreviewStage {
  /** The import's records, by tool name. Each `previewDigest` is updated. */
  toolRecords: ImportedApi['tools'];
  /** The tools that this import selects. */
  toolNames: string[];
  /** The shape of each GET's response, by tool name. */
  responseShapes: Map<string, ResponseShape>;
}

/**
 * Pairs the tools as they are in `draft`, with the owner's edits to their requests. A preview is replaced only if it is
 * the one that the last import set. Returns the names of the tools that changed.
 */
export async function stagePreviews(
  draft: Draft,
  { toolRecords, toolNames, responseShapes }: PreviewStage,
): Promise<Set<string>> {
  const getImportedTool = (name: string) => {
    const tool = draft.current.tools.get(name);
    return tool?.kind === 'http' && Object.hasOwn(toolRecords, name) ? tool : undefined;
  };
  const findPreview = createPreviewPairer(
    [...responseShapes].flatMap(([name, responseShape]): ReadCandidate[] => {
      const tool = getImportedTool(name);
      return tool?.request.method === 'GET' && tool.permission === 'read'
        ? [{ name, tool, responseShape }]
        : [];
    }),
  );
  const changedNames = new Set<string>();
  for await (const name of iterateCooperatively(toolNames)) {
    const { preview: currentPreview, ...tool } = getImportedTool(name)!;
    const { previewDigest: baseDigest, ...record } = toolRecords[name]!;
    const preview = findPreview(tool);
    const [currentDigest, previewDigest] = [currentPreview, preview].map(computePreviewDigest);
    if (currentDigest !== baseDigest && (currentDigest !== previewDigest || !preview)) continue;
    toolRecords[name] = { ...record, ...(previewDigest && { previewDigest }) };
    if (currentDigest === previewDigest) continue;
    draft.put('tools', name, { ...tool, ...(preview && { preview }) });
    changedNames.add(name);
  }
  return changedNames;
}
