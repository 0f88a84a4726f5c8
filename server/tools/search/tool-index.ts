import { createTextIndex, type TextIndex } from '../../platform/text-search/text-index.ts';
import { compareByName, type ResolvedTool } from '../resolved-tool.ts';
import { listFields } from './fields.ts';
import { buildToolDocument, extractDocumentTerms, measureDocument, TOOL_FIELDS } from './tool-document.ts';
import type { ToolField } from './tool-document.ts';
import { createToolGraph, type ToolGraph } from './tool-graph.ts';
import { buildToolProfile, type ToolProfile } from './tool-profile.ts';

/** The keywords and the relations of a set of tools. */
export interface ToolIndex {
  readonly text: Pick<TextIndex<ToolProfile, ToolField>, 'search'>;
  readonly graph: Omit<ToolGraph, 'add' | 'remove'>;
  readonly profileByName: ReadonlyMap<string, ToolProfile>;
  /** Above `maxCost` for `tools` together, by `measureIndexingCost`, the longest documents are truncated equally. */
  add(tools: ResolvedTool[], maxCost?: number): void;
  remove(profile: ToolProfile): void;
}

/** The largest limit on one length for which the sum of `lengths` is at most `maxTotal`. */
function getFairLimit(lengths: number[], maxTotal: number): number {
  let remainingTotal = maxTotal;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const limit = Math.floor(remainingTotal / (lengths.length - index));
    if (length > limit) return limit;
    remainingTotal -= length;
  }
  return Infinity;
}

export function createToolIndex(maxVocabularyLength?: number): ToolIndex {
  const text = createTextIndex<ToolProfile, ToolField>({
    fields: TOOL_FIELDS,
    maxVocabularyLength,
    compareDocuments: (a, b) => compareByName(a.tool, b.tool),
  });
  const graph = createToolGraph();
  const profileByName = new Map<string, ToolProfile>();

  return {
    text,
    graph,
    profileByName,

    add(tools, maxCost = Infinity) {
      const entries = tools.map((tool) => {
        const fields = listFields(tool.inputSchema);
        const profile = buildToolProfile(tool, fields);
        return { profile, document: buildToolDocument(profile, fields) };
      });
      const lengths = entries.map(({ document }) => measureDocument(document));
      const maxDocumentCost = getFairLimit(lengths, maxCost);
      for (const { profile, document } of entries) {
        text.add(profile, extractDocumentTerms(document, maxDocumentCost));
        graph.add(profile);
        profileByName.set(profile.tool.name, profile);
      }
    },

    remove(profile) {
      text.remove(profile);
      graph.remove(profile);
      profileByName.delete(profile.tool.name);
    },
  };
}
