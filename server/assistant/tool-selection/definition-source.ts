import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import type { Provider } from '../providers/clients.ts';
import type { CatalogView } from './catalog-view.ts';
import { buildDefinition, getConversionCost, type Definition, type DetailLevel } from './definitions.ts';
import { NO_SHARED_TEXT } from './shared-text.ts';

/** Supplies the definitions of one request, and bounds the CPU time that its page's abilities take. */
export interface DefinitionSource {
  /** Returns undefined for an ability that is beyond the bound. */
  getDefinition(tool: ResolvedTool, level: DetailLevel): Definition | undefined;
  /** Starts a new allowance for abilities that have not been converted. */
  renewAllowance(): void;
  /** The work that was not cached, in characters. */
  readonly processedLength: number;
}

/** The browser controls a page's abilities, and the request is built on the main thread. */
const MAX_ABILITY_CHARACTERS = 256_000;
/** The average cost of building a catalog tool's definition, in characters. */
const CATALOG_DEFINITION_COST = 2_000;

export function createDefinitionSource(
  view: CatalogView,
  provider: Provider,
  budget: number,
): DefinitionSource {
  const definitionsByAbility = new Map<ResolvedTool, Map<DetailLevel, Definition>>();
  let allowance = MAX_ABILITY_CHARACTERS;
  let processedLength = 0;
  const initialBuildCount = view.buildCount;

  return {
    getDefinition(tool, level) {
      if (tool.kind !== 'ability') return view.getDefinition(tool, level, provider);
      if (!definitionsByAbility.has(tool)) {
        if (allowance <= 0) return undefined;
        allowance -= getConversionCost(tool, provider);
      }
      return definitionsByAbility.getOrInsert(tool, new Map()).getOrInsertComputed(level, () => {
        processedLength += getConversionCost(tool, provider);
        return buildDefinition(tool, level, { provider, budget, sharedText: NO_SHARED_TEXT });
      });
    },

    renewAllowance() {
      allowance = MAX_ABILITY_CHARACTERS;
    },

    get processedLength() {
      return processedLength + CATALOG_DEFINITION_COST * (view.buildCount - initialBuildCount);
    },
  };
}
