// Caches what a request needs of the offered catalog tools, so that its cost does not grow with the catalog.
import { LRUCache } from 'lru-cache';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import type { Provider } from '../providers/clients.ts';
import { buildDefinition, type Definition, type DetailLevel } from './definitions.ts';
import { buildOutline } from './outline.ts';
import { findSharedText } from './shared-text.ts';

/** The catalog tools that policy offers to some visitors at one snapshot. It contains no text of any other tool. */
export interface CatalogView {
  pinnedTools: ResolvedTool[];
  outline: string;
  /** The text that short definitions omit because many tools repeat it. */
  legend: string;
  getDefinition(tool: ResolvedTool, level: DetailLevel, provider: Provider): Definition;
  /** The number of definitions that were not in the cache when requested. */
  readonly buildCount: number;
}

const OUTLINE_SHARE = 0.2;
const LEGEND_SHARE = 0.015;
/** Keeps the description that contains the legend within Azure OpenAI's 1,024 characters. */
const MAX_LEGEND_LENGTH = 600;
const MAX_CACHED_CHARACTERS = 1_000_000;

const views = new WeakMap<ResolvedTool[], CatalogView>();

function createView(tools: ResolvedTool[], budget: number): CatalogView {
  const sharedText = findSharedText(tools, Math.min(LEGEND_SHARE * budget, MAX_LEGEND_LENGTH));
  const definitions = new LRUCache<string, Definition>({
    maxSize: Math.max(MAX_CACHED_CHARACTERS, 4 * budget),
    sizeCalculation: ({ length }) => length,
  });
  let buildCount = 0;
  return {
    get buildCount() {
      return buildCount;
    },
    pinnedTools: tools.filter(({ isPinned }) => isPinned),
    outline: buildOutline(tools, OUTLINE_SHARE * budget),
    legend: sharedText.legend,
    getDefinition(tool, level, provider) {
      const key = `${provider} ${level} ${tool.name}`;
      let definition = definitions.get(key);
      if (!definition) {
        definition = buildDefinition(tool, level, { provider, sharedText, budget });
        definitions.set(key, definition);
        buildCount++;
      }
      return definition;
    },
  };
}

export function hasCatalogView(tools: ResolvedTool[]): boolean {
  return views.has(tools);
}

/** `tools` is from `listOfferedCatalogTools`, whose identity implies one snapshot, and so one `budget`. */
export function getCatalogView(tools: ResolvedTool[], budget: number): CatalogView {
  return views.getOrInsertComputed(tools, () => createView(tools, budget));
}
