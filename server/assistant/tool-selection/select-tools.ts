import type { Snapshot } from '../../catalog/snapshot.ts';
import type { Entry } from '../../conversations/entries.ts';
import type { PolicyContext } from '../../conversations/policy-context.ts';
import { EMPTY_TOOL_SET, type ToolSet } from '../../conversations/tool-set.ts';
import type { SemanticRanker, ToolGuide } from '../../tools/built-in-tool.ts';
import { isWriteTool, type ResolvedTool } from '../../tools/resolved-tool.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import type { ToolRanking } from '../../tools/search/ranking.ts';
import { toSemanticQuery } from '../../tools/search/tool-query.ts';
import type { ToolSearch } from '../../tools/search/tool-search.ts';
import type { Provider } from '../providers/clients.ts';
import { createBuiltInPlanner, MAX_TOOLS, type RequestTools } from './built-in-planner.ts';
import { getCatalogView, hasCatalogView } from './catalog-view.ts';
import { createDefinitionSource } from './definition-source.ts';
import type { Definition } from './definitions.ts';
import { findFullLevels } from './detail-levels.ts';
import { findFixedTools } from './fixed-tools.ts';
import { buildOutline } from './outline.ts';
import { selectPartially } from './partial-selection.ts';
import { packAll, type LevelGetter, type ToolPacker } from './tool-packer.ts';

export interface ToolSelectionDependencies {
  toolResolver: ToolResolver;
  search: ToolSearch;
}

export interface ToolSelectionInput extends PolicyContext {
  snapshot: Snapshot;
  provider: Provider;
  /** The history that the model is sent. */
  entries: Entry[];
  /** The result of the conversation's last selection. */
  toolSet?: ToolSet;
  /** Whether the history has a result that the model can read more of. */
  hasReadableResults?: boolean;
  rankSemantically?: SemanticRanker;
  /** Called only if the tools must be ranked. It may throw a `TransactionDeferral`. */
  beforeRanking?(): void;
}

export interface ToolSelection extends RequestTools {
  /** To be stored for the next selection. */
  toolSet: ToolSet | undefined;
  /** Whether the tools were ranked, which indexes the page's abilities. */
  isRanked: boolean;
  /** The work that was not cached, in characters. */
  processedLength: number;
}

const MAX_CALLED_TOOLS = 24;
const ABILITY_OUTLINE_SHARE = 0.1;
/** The cost of each catalog tool to a visitor whose policy outcome has no cached view, in characters. */
const VIEW_LENGTH_PER_TOOL = 150;

/** Newest first. Releases before `ToolSet` kept what a search had found only in the history. */
function listCalledNames(entries: Entry[]): string[] {
  return entries
    .flatMap((entry) => (entry.type === 'assistant' ? entry.parts : []))
    .flatMap((part) =>
      part.type === 'tool' ? [part.name, ...(part.inlineResult?.foundToolNames ?? [])] : [],
    )
    .slice(-MAX_CALLED_TOOLS)
    .reverse();
}

function rankForMessages(
  search: ToolSearch,
  { snapshot, entries, rankSemantically, beforeRanking }: ToolSelectionInput,
  catalogTools: ResolvedTool[],
  abilities: ResolvedTool[],
): ToolRanking {
  const messages = entries.flatMap((entry) => (entry.type === 'visitor' ? entry.text : []));
  beforeRanking?.();
  const semanticRanking = rankSemantically?.(catalogTools, toSemanticQuery(messages));
  return search.rankTools({
    snapshot,
    tools: catalogTools,
    abilities,
    messages,
    limit: MAX_TOOLS,
    semanticRanking,
  });
}

/** Selects the tools of one model request, within `limits.toolCharacters`. It has no side effects. */
export function selectTools(
  { toolResolver, search }: ToolSelectionDependencies,
  input: ToolSelectionInput,
): ToolSelection {
  const { snapshot, page, visitor, provider, entries, toolSet = EMPTY_TOOL_SET } = input;
  const budget = snapshot.settings.limits.toolCharacters;
  const catalogTools = toolResolver.listOfferedCatalogTools(snapshot, visitor);
  const viewLength = hasCatalogView(catalogTools) ? 0 : VIEW_LENGTH_PER_TOOL * catalogTools.length;
  const view = getCatalogView(catalogTools, budget);
  const { pinnedTools, legend, outline } = view;
  const abilities = toolResolver.listOfferedAbilities(snapshot, page, visitor);
  const source = createDefinitionSource(view, provider, budget);
  const planBuiltIns = createBuiltInPlanner(toolResolver, input, abilities);

  function finishSelection(guide: ToolGuide | undefined, definitions: Definition[]): ToolSelection {
    return {
      ...planBuiltIns(guide).addTo(definitions),
      toolSet: input.toolSet,
      isRanked: false,
      processedLength: viewLength + source.processedLength,
    };
  }

  function packOffered(guide: ToolGuide | undefined, getLevel: LevelGetter): ToolPacker | undefined {
    if (catalogTools.length > MAX_TOOLS) return undefined;
    return packAll(source, planBuiltIns(guide).capacity, [...catalogTools, ...abilities], getLevel);
  }

  const fullPacker = packOffered(undefined, () => 'full');
  if (fullPacker) return finishSelection(undefined, [...fullPacker.definitions.values()]);

  const abilityByName = new Map(abilities.map((ability) => [ability.name, ability]));
  const findTools = (names: string[]): ResolvedTool[] =>
    names.flatMap((name) => {
      const tool = abilityByName.get(name) ?? toolResolver.findOfferedTool(snapshot, page, visitor, name);
      return tool ? (abilityByName.get(tool.name) ?? tool) : [];
    });
  const loaded = toolSet.loadedTools.toReversed();
  const loadedTools = findTools(loaded.map(({ name }) => name));
  const requestedTools = findTools(loaded.flatMap(({ name, isFull }) => (isFull ? name : [])));
  const fullLevels = findFullLevels({ source, budget, abilities, pinnedTools, requestedTools });
  const getLevel: LevelGetter = (tool) => fullLevels.get(tool) ?? 'tight';
  const shortPacker =
    packOffered({ legend }, getLevel) ??
    packOffered({ legend }, (tool) => (requestedTools.includes(tool) ? getLevel(tool) : 'tight'));
  if (shortPacker) {
    // Abilities are not cached, so they have only one short form.
    const { writes = [], reads = [] } = Object.groupBy(
      catalogTools.filter((tool) => !fullLevels.has(tool)),
      (tool) => (isWriteTool(tool) ? 'writes' : 'reads'),
    );
    for (const level of ['detailed', 'full'] as const)
      for (const tools of [writes, reads]) shortPacker.upgradeFitting(tools, level);
    return finishSelection({ legend }, [...shortPacker.definitions.values()]);
  }

  const lastMessageSeq = entries.findLast(({ type }) => type === 'visitor')?.seq ?? toolSet.rankedSeq;
  const isRanked = lastMessageSeq !== toolSet.rankedSeq;
  const ranking = isRanked ? rankForMessages(search, input, catalogTools, abilities) : undefined;

  const newestLoadedTools = loadedTools.slice(0, 1);
  const findFixed = (guide: ToolGuide) => {
    const { capacity } = planBuiltIns(guide);
    return {
      guide,
      capacity,
      ...findFixedTools({ source, capacity, abilities, pinnedTools, newestLoadedTools, getLevel }),
    };
  };
  let plan = findFixed({ legend, outline });
  if (plan.overflowTools[0]?.kind === 'ability') {
    const abilityOutline = buildOutline(abilities, ABILITY_OUTLINE_SHARE * budget);
    plan = findFixed({ legend, outline: `${outline} ${abilityOutline}`.trim() });
    source.renewAllowance();
  }
  const calledTools = findTools(listCalledNames(entries));
  const selection = selectPartially({
    ...plan,
    source,
    loadedTools,
    calledTools,
    fullLevels,
    toolSet,
    ranking,
    findTools,
  });
  return {
    ...finishSelection(plan.guide, selection.definitions),
    toolSet: { ...selection.toolSet, rankedSeq: lastMessageSeq },
    isRanked,
  };
}
