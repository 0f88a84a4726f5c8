// Decides which built-in tools a request has, and how much space they leave for the site's tools.
import type { LanguageModelV4FunctionTool } from '@ai-sdk/provider';
import type { Snapshot } from '../../catalog/snapshot.ts';
import type { PolicyContext } from '../../conversations/policy-context.ts';
import type { BuiltInTool, ToolGuide } from '../../tools/built-in-tool.ts';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import type { Provider } from '../providers/clients.ts';
import { createDefinition, type Definition } from './definitions.ts';
import type { Capacity } from './tool-packer.ts';

interface BuiltInPlannerInput extends PolicyContext {
  snapshot: Snapshot;
  provider: Provider;
  hasReadableResults?: boolean;
}

export interface RequestTools {
  /** In the order of the request. The elements are shared between requests: don't mutate them. */
  tools: LanguageModelV4FunctionTool[];
  /** The built-in tools in `tools`. The reply may call only these. */
  builtInToolNames: string[];
  /** The site's tools in `tools` that omit no instruction. Undefined if every offered tool is there as written. */
  describedToolNames: string[] | undefined;
}

export interface BuiltInPlan {
  capacity: Capacity;
  /** Returns the tools of a request that has the site's `definitions`. */
  addTo(definitions: Definition[]): RequestTools;
}

/** The largest number of tools that every provider accepts in one request. */
export const MAX_TOOLS = 128;
/** The longest wrapper of the list, Gemini's, and a cache breakpoint for Anthropic. */
const LIST_WRAPPER_LENGTH = 64;
/** Above this length, a tool that is added in mid-conversation costs more in lost caching than always sending it. */
const MAX_UNCACHED_LENGTH = 4_000;

const sumLengths = (definitions: Definition[]): number =>
  definitions.reduce((sum, { length }) => sum + length, 0);

/** The returned function takes undefined for a request that has every offered tool in full. */
export function createBuiltInPlanner(
  toolResolver: ToolResolver,
  { snapshot, page, visitor, provider, hasReadableResults = false }: BuiltInPlannerInput,
  abilities: ResolvedTool[],
): (guide: ToolGuide | undefined) => BuiltInPlan {
  const abilityNames = new Set(abilities.map(({ name }) => name));
  const context = { snapshot, page, visitor, abilityNames, hasReadableResults };

  return (guide) => {
    const listTools = (overrides: object): BuiltInTool[] =>
      toolResolver.listOfferedBuiltInTools({ ...context, isToolListPartial: !!guide, ...overrides });
    // Space is reserved for a tool that is offered later, so that it displaces none of the site's.
    const reserved = new Map(
      listTools({ hasReadableResults: true }).map((tool) => [
        tool,
        createDefinition((guide && tool.withGuide?.(guide)) ?? tool, provider),
      ]),
    );
    return {
      capacity: {
        length:
          snapshot.settings.limits.toolCharacters - LIST_WRAPPER_LENGTH - sumLengths([...reserved.values()]),
        count: MAX_TOOLS - reserved.size,
      },

      addTo(definitions) {
        const isLong = !!guide || sumLengths(definitions) > MAX_UNCACHED_LENGTH;
        const builtInTools = listTools(isLong ? { hasReadableResults: true } : {});
        // The guide is the longest text that every conversation shares, so it comes first.
        const { first = [], last = [] } = Object.groupBy(builtInTools, (tool) =>
          tool.withGuide ? 'first' : 'last',
        );
        const getReserved = (tool: BuiltInTool): Definition => reserved.get(tool)!;
        return {
          tools: [...first.map(getReserved), ...definitions, ...last.map(getReserved)].map(
            ({ modelTool }) => modelTool,
          ),
          builtInToolNames: builtInTools.map(({ name }) => name),
          describedToolNames:
            guide && definitions.flatMap((item) => (item.omitsInstructions ? [] : item.modelTool.name)),
        };
      },
    };
  };
}
