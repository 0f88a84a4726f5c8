import { getMode } from '../../../protocol/policy.ts';
import { toLowercaseWords } from '../../../protocol/tools/names.ts';
import type { VectorDocument } from '../../platform/text-search/vector-index.ts';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import { truncateInput } from './embedder.ts';

/** Omits the URL, which can hold a credential. */
function buildText({ name, tags, title, description }: ResolvedTool): string {
  const labels = new Set([name, ...tags].map(toLowercaseWords));
  // An imported description starts with the title, and a default title repeats the name.
  if (!description.startsWith(title)) labels.add(toLowercaseWords(title));
  return truncateInput([...labels, description].join('. '));
}

/** Yields the text of each tool that some visitor may be offered. */
export function* listToolDocuments(tools: ResolvedTool[]): Generator<VectorDocument> {
  for (const tool of tools) {
    if (!tool.enabled || (getMode(tool) === 'never' && !tool.modeRules?.length)) continue;
    yield { id: tool.name, text: buildText(tool) };
  }
}
