import type { RuleInput } from '../../protocol/rules.ts';
import type { RemoteTool } from '../../protocol/tools/tool.ts';
import type { Page, PageAbility } from '../../protocol/wire/commands.ts';
import type { Snapshot } from '../catalog/snapshot.ts';
import { mayBeAlias, toAlias } from './aliases.ts';
import type { BuiltInOfferContext, BuiltInTool } from './built-in-tool.ts';
import { filterOfferedTools, isOffered } from './offered-tools.ts';
import type { ResolvedTool } from './resolved-tool.ts';
import type { ResolvedRemoteTool, ToolScope, ToolSources } from './tool-source.ts';

/**
 * Looks up tools across the tool sources. The site's tools, from the catalog and the page, are called through the
 * ledger. Built-in tools are listed separately, because only the model can call them.
 */
export interface ToolResolver {
  /** Finds one of the site's tools, even if policy hides it. A catalog tool shadows an ability of the same name. */
  findTool(snapshot: Snapshot, page: Page | undefined, name: string): ResolvedTool | undefined;
  /** `findTool` for a name from a model, which may be an alias. */
  findToolByAlias(snapshot: Snapshot, page: Page | undefined, name: string): ResolvedTool | undefined;
  /** `findToolByAlias`, but undefined if policy hides the tool from `visitor`. */
  findOfferedTool(
    snapshot: Snapshot,
    page: Page | undefined,
    visitor: RuleInput,
    name: string,
  ): ResolvedTool | undefined;
  /** Lists the site's tools, hidden ones included: the catalog's, then the page's, each sorted by name. */
  listTools(snapshot: Snapshot, page: Page | undefined): ResolvedTool[];
  /** `listTools`, without the tools that policy hides from `visitor`. */
  listOfferedTools(snapshot: Snapshot, page: Page | undefined, visitor: RuleInput): ResolvedTool[];
  /** The catalog's part of `listOfferedTools`. Equal policy outcomes at one snapshot share the array: don't mutate it. */
  listOfferedCatalogTools(snapshot: Snapshot, visitor: RuleInput): ResolvedTool[];
  /** The page's part of `listOfferedTools`. */
  listOfferedAbilities(snapshot: Snapshot, page: Page | undefined, visitor: RuleInput): ResolvedTool[];
  /** Lists the catalog's HTTP and MCP tools, sorted by name. The array is shared: don't mutate it. */
  listRemoteTools(snapshot: Snapshot): ResolvedRemoteTool[];
  /** Resolves `record` under `name`, whether or not it is saved, with what it inherits in `snapshot`. */
  resolveRemoteTool(snapshot: Snapshot, name: string, record: RemoteTool): ResolvedRemoteTool;
  /** Returns undefined if an HTTP or MCP tool has the same name as `ability`. */
  resolveAbility(snapshot: Snapshot, ability: PageAbility): ResolvedTool | undefined;
  /** Lists the built-in tools to include in a model request, except those that an ability replaces. */
  listOfferedBuiltInTools(context: BuiltInOfferContext): BuiltInTool[];
  findBuiltInTool(snapshot: Snapshot, page: Page | undefined, name: string): BuiltInTool | undefined;
}

const namesByAliasCache = new WeakMap<object, Map<string, string>>();

/** `tools` must be immutable. */
function findOriginalName(tools: { name: string }[], alias: string): string | undefined {
  return namesByAliasCache
    .getOrInsertComputed(tools, () => new Map(tools.map(({ name }) => [toAlias(name), name])))
    .get(alias);
}

export function createToolResolver(sources: ToolSources): ToolResolver {
  function listTools(snapshot: Snapshot, page: Page | undefined): ResolvedTool[] {
    const scope: ToolScope = { snapshot, page };
    return [...sources.catalog.listTools(scope), ...sources.page.listTools(scope)];
  }

  const findTool: ToolResolver['findTool'] = (snapshot, page, name) =>
    sources.catalog.findTool({ snapshot, page }, name) ?? sources.page.findTool({ snapshot, page }, name);

  const findToolByAlias: ToolResolver['findToolByAlias'] = (snapshot, page, name) => {
    const tool = findTool(snapshot, page, name);
    if (tool || !mayBeAlias(name)) return tool;
    const originalName =
      findOriginalName(page?.abilities ?? [], name) ??
      findOriginalName(sources.catalog.listTools({ snapshot }), name);
    return originalName === undefined ? undefined : findTool(snapshot, page, originalName);
  };

  const listOfferedCatalogTools: ToolResolver['listOfferedCatalogTools'] = (snapshot, visitor) =>
    filterOfferedTools(snapshot, sources.catalog.listTools({ snapshot }), visitor);

  const listOfferedAbilities: ToolResolver['listOfferedAbilities'] = (snapshot, page, visitor) =>
    sources.page.listTools({ snapshot, page }).filter((tool) => isOffered(snapshot, tool, visitor));

  return {
    findTool,
    findToolByAlias,
    findOfferedTool(snapshot, page, visitor, name) {
      const tool = findToolByAlias(snapshot, page, name);
      return tool && isOffered(snapshot, tool, visitor) ? tool : undefined;
    },
    listTools,
    listOfferedTools: (snapshot, page, visitor) =>
      listOfferedCatalogTools(snapshot, visitor).concat(listOfferedAbilities(snapshot, page, visitor)),
    listOfferedCatalogTools,
    listOfferedAbilities,
    listRemoteTools: (snapshot) => sources.catalog.listTools({ snapshot }),
    resolveRemoteTool: (snapshot, name, record) => sources.catalog.resolveRecord(snapshot, name, record),
    resolveAbility: (snapshot, ability) => sources.page.resolveAbility(snapshot, ability),
    listOfferedBuiltInTools: (context) =>
      sources.builtIn
        .listTools(context)
        .filter((tool) => !context.abilityNames.has(tool.name) && tool.isOffered(context)),
    findBuiltInTool: (snapshot, page, name) => sources.builtIn.findTool({ snapshot, page }, name),
  };
}
