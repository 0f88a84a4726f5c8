import { toAlias } from '../aliases.ts';
import type { BuiltInCallContext, BuiltInTool } from '../built-in-tool.ts';
import type { ResolvedTool } from '../resolved-tool.ts';
import type { ToolSearch } from '../search/tool-search.ts';

/** Ends the description of a tool whose definition omits something. */
export const CUT_MARKER = '[+more]';

const NAME = 'search-tools';
/** Used if a page has an ability called NAME, since the unsent tools would otherwise be unreachable. */
const FALLBACK_NAME = 'search-more-tools';
const MAX_NAMES = 16;
const MAX_MATCHES = 8;
const MAX_QUERY_LENGTH = 500;
const MAX_NAME_LENGTH = 128;
const MAX_DESCRIPTION_LENGTH = 200;

const MARKER_TEXT = `A tool marked ${CUT_MARKER} has more parameters or details: load it by name to see them.`;
const PARTIAL_TEXT =
  'Only some of this site’s tools are listed. Load others by name or by keywords, then call them. Try this before you say that something is not available.';
const OUTLINE_HEADING =
  'Tool names. All tools, where a_{b,c} means a_b and a_c, and a_*(9) means 9 tools to search by query: ';

function createInputSchema(namesDescription: string) {
  return {
    type: 'object',
    properties: {
      names: { type: 'array', items: { type: 'string' }, description: namesDescription },
      query: { type: 'string', description: 'A few keywords' },
    },
  };
}

function findMatches(search: ToolSearch, context: BuiltInCallContext, query: string): ResolvedTool[] {
  if (!query) return [];
  const { snapshot } = context;
  const { tools, abilities } = context.listOfferedTools();
  const semanticRanking = context.rankSemantically?.(tools, query);
  return search.rankTools({
    snapshot,
    tools,
    abilities,
    messages: [query],
    limit: MAX_MATCHES,
    semanticRanking,
    omitsFallbacks: true,
  }).tools;
}

function describeResult(tools: ResolvedTool[], unknownNames: string[]): string {
  const summaries = tools.map(({ name, description }) => ({
    name: toAlias(name),
    description: description.slice(0, MAX_DESCRIPTION_LENGTH).toWellFormed(),
  }));
  const unknownText = unknownNames.length ? `No tool is named ${JSON.stringify(unknownNames)}. ` : '';
  return unknownText + (tools.length ? JSON.stringify(summaries) : 'No tool matches. Try other words.');
}

function createTool(search: ToolSearch, name: string): BuiltInTool {
  const inputSchema = createInputSchema('Tool names');
  return {
    name,
    description: MARKER_TEXT,
    inputSchema,

    isOffered: ({ isToolListPartial, abilityNames }) =>
      isToolListPartial && (name === NAME || abilityNames.has(NAME)),

    // Azure OpenAI limits a tool's description to 1,024 characters, so the outline is in a parameter's.
    withGuide: ({ legend, outline }) =>
      outline === undefined
        ? { name, description: MARKER_TEXT + legend, inputSchema }
        : {
            name,
            description: `${PARTIAL_TEXT} ${MARKER_TEXT}${legend}`,
            inputSchema: createInputSchema(OUTLINE_HEADING + outline),
          },

    execute(args, context) {
      const names = [...new Set([args.names].flat())]
        .filter((item) => typeof item === 'string')
        .slice(0, MAX_NAMES)
        .map((item) => item.slice(0, MAX_NAME_LENGTH));
      const namedTools = names.flatMap((item) => context.findOfferedTool(item) ?? []);
      // A hidden tool is reported like one that does not exist. A misspelt name still makes a good query.
      const unknownNames = names.filter((item) => !context.findOfferedTool(item));
      const query = [typeof args.query === 'string' ? args.query : '', ...unknownNames].join(' ');
      const matches = findMatches(search, context, query.trim().slice(0, MAX_QUERY_LENGTH)).filter(
        (match) => !namedTools.some((tool) => tool.name === match.name),
      );
      // The last to be loaded is the last to be evicted.
      context.loadTools(matches.toReversed(), false);
      context.loadTools(namedTools.toReversed(), true);
      return { text: describeResult([...namedTools, ...matches], unknownNames) };
    },
  };
}

/** `search-tools` loads offered tools into the model's later requests. Returns it under each of its two names. */
export function createSearchToolsTools(search: ToolSearch): BuiltInTool[] {
  return [NAME, FALLBACK_NAME].map((name) => createTool(search, name));
}
