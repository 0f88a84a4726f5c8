import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { RuleInput } from '../../../protocol/rules.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import type { Background } from '../../platform/background/background.ts';
import type { ModelRegistry } from '../providers/models.ts';
import { MAX_TOOLS } from './built-in-planner.ts';
import { getCatalogView } from './catalog-view.ts';
import { selectTools, type ToolSelectionDependencies } from './select-tools.ts';

interface WarmCacheDependencies extends ToolSelectionDependencies {
  catalog: Catalog;
  models: ModelRegistry;
  background: Background;
}

/** A guest, and a user for whom no rule on claims is true. */
const TYPICAL_VISITORS: RuleInput[] = [
  { claims: null, context: {} },
  { claims: {}, context: {} },
];
/** About as many tight definitions as a view's cache holds. */
const MAX_WARMED_TOOLS = 2_000;
const TOOLS_PER_SLICE = 4;

/** Builds the outline and the tight definitions of a large catalog, so that the first message does not wait for them. */
export async function warmToolCache({
  catalog,
  toolResolver,
  search,
  models,
  background,
}: WarmCacheDependencies): Promise<void> {
  const snapshot = catalog.current;
  const provider = models.getActiveModel(snapshot)?.config.provider;
  if (!provider || snapshot.tools.size <= MAX_TOOLS) return;

  async function waitForSlice(): Promise<boolean> {
    await yieldToEventLoop();
    return catalog.current === snapshot && !background.isDraining;
  }

  for (const visitor of TYPICAL_VISITORS) {
    if (!(await waitForSlice())) return;
    const tools = toolResolver.listOfferedCatalogTools(snapshot, visitor);
    const view = getCatalogView(tools, snapshot.settings.limits.toolCharacters);
    for (const [index, tool] of tools.slice(0, MAX_WARMED_TOOLS).entries()) {
      if (index % TOOLS_PER_SLICE === 0 && !(await waitForSlice())) return;
      view.getDefinition(tool, 'tight', provider);
    }
    await search.updateIndex(snapshot, () => background.isDraining);
    if (!(await waitForSlice())) return;
    // One whole selection fills the search's caches for these tools, and compiles its code.
    const entries = [{ type: 'visitor' as const, id: '', seq: 1, text: tools[0]?.title ?? '' }];
    selectTools({ toolResolver, search }, { snapshot, page: undefined, visitor, provider, entries });
  }
}
