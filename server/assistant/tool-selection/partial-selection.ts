// Chooses among more tools than fit. A provider caches a request's prefix, which starts with the tools. So the choice
// changes only when a tool is needed, and then at its end.
import type { ToolSet } from '../../conversations/tool-set.ts';
import { isWriteTool, type ResolvedTool } from '../../tools/resolved-tool.ts';
import type { ToolRanking } from '../../tools/search/ranking.ts';
import type { DefinitionSource } from './definition-source.ts';
import type { Definition, DetailLevel } from './definitions.ts';
import { ToolPacker, type Capacity, type LevelGetter } from './tool-packer.ts';

export interface PartialSelectionInput {
  source: DefinitionSource;
  capacity: Capacity;
  /** The tools that are sent regardless of the conversation. They fit in `capacity`. */
  fixedTools: ResolvedTool[];
  /** The abilities and pinned tools that are not fixed, because there are too many. */
  overflowTools: ResolvedTool[];
  /** Newest first. */
  loadedTools: ResolvedTool[];
  /** The tools that the history calls, newest first. */
  calledTools: ResolvedTool[];
  fullLevels: ReadonlyMap<ResolvedTool, DetailLevel>;
  toolSet: ToolSet;
  /** Only on the first step of a turn. */
  ranking: ToolRanking | undefined;
  /** Returns the tools among `names` that the visitor may use now. */
  findTools(names: string[]): ResolvedTool[];
}

export interface PartialSelection {
  /** In the order of the request. */
  definitions: Definition[];
  toolSet: ToolSet;
}

/** The share of the space after the fixed and loaded tools that a new topic gets, at the expense of earlier ones. */
const NEW_TOPIC_SHARE = 0.4;
/** The best matches get more optional parameters, which saves the step that would load them. */
const DETAILED_MATCH_COUNT = 3;
/** A write among this many matches is detailed before a lookup, which needs few parameters. */
const MAX_DETAILED_WRITE_RANK = 10;
/** With this much capacity for each tool, the limit on their number leaves room for all to be detailed. */
const DETAILED_LENGTH = 1_200;
/** A list is filled again below this share of the capacity, as after its tools were deleted or the budget was raised. */
const MIN_USED_SHARE = 0.75;
const MAX_WEAK_MATCHES = 8;
const MAX_MATCHED_NAMES = 16;

const listNames = (tools: ResolvedTool[]): string[] => tools.map(({ name }) => name);

function listDetailedMatches(rankedTools: ResolvedTool[]): ResolvedTool[] {
  const writes = rankedTools.slice(0, MAX_DETAILED_WRITE_RANK).filter(isWriteTool);
  return [...new Set([...rankedTools.slice(0, 1), ...writes, ...rankedTools])].slice(0, DETAILED_MATCH_COUNT);
}

/** Whether the new message needs a tool that the last request did not have. */
function needsOtherTools(
  { fixedTools, ranking }: PartialSelectionInput,
  sentTools: ResolvedTool[],
  hasTopic: boolean,
): boolean {
  if (!ranking) return false;
  const presentTools = new Set([...fixedTools, ...sentTools]);
  const isAbsent = (tool: ResolvedTool): boolean => !presentTools.has(tool);
  const { confidentTools } = ranking;
  if (!hasTopic) return [...confidentTools, ...ranking.tools.slice(0, MAX_WEAK_MATCHES)].some(isAbsent);
  // A needless change loses the cache, while a missing tool costs only the step that loads it. So a runner-up is not enough.
  return (
    confidentTools.slice(0, 1).some(isAbsent) ||
    confidentTools.filter(isAbsent).length > confidentTools.length / 2
  );
}

/** Pinned tools, then the last request's order, then new tools, and last the abilities, which change with the page. */
function orderTools(
  packer: ToolPacker,
  fixedTools: ResolvedTool[],
  sentTools: ResolvedTool[],
): ResolvedTool[] {
  const abilities = new Set(fixedTools.filter(({ kind }) => kind === 'ability'));
  const orderedTools = new Set([...fixedTools, ...sentTools, ...packer.definitions.keys()]);
  return [...orderedTools.difference(abilities), ...abilities].filter((tool) => packer.definitions.has(tool));
}

export function selectPartially(input: PartialSelectionInput): PartialSelection {
  const {
    source,
    capacity,
    fixedTools,
    overflowTools,
    loadedTools,
    calledTools,
    fullLevels,
    toolSet,
    ranking,
  } = input;
  const sentTools = input.findTools(toolSet.sentNames);
  const detailedNames = new Set(toolSet.detailedNames);
  const isSpacious = capacity.length >= DETAILED_LENGTH * capacity.count;
  const isDetailed = ({ name, kind }: ResolvedTool): boolean =>
    detailedNames.has(name) || (isSpacious && kind !== 'ability');
  const getLevel: LevelGetter = (tool) => fullLevels.get(tool) ?? (isDetailed(tool) ? 'detailed' : 'tight');

  // Until a message has had a confident match, as after a greeting, no tool is worth keeping for its own sake.
  const hasTopic = input.findTools(toolSet.matchedNames).length > 0;
  const isChanging = needsOtherTools(input, sentTools, hasTopic);
  const rankedTools = ranking && isChanging ? ranking.tools : [];
  const newNames = listNames(ranking?.confidentTools ?? []);
  const matchedNames = [...new Set([...newNames, ...toolSet.matchedNames])].slice(0, MAX_MATCHED_NAMES);
  const wasSent = new Set(sentTools);
  for (const tool of listDetailedMatches(rankedTools)) if (!wasSent.has(tool)) detailedNames.add(tool.name);
  // A tool is added for a follow-up only when the tools change anyway, since the model can call an unsent tool.
  const followUpTools = [...input.findTools(matchedNames), ...calledTools].filter(
    (tool) => isChanging || wasSent.has(tool),
  );

  const packer = new ToolPacker(source, capacity);
  packer.addAll(fixedTools, (tool) => fullLevels.get(tool) ?? 'tight');
  packer.addFitting(loadedTools, getLevel);
  const newTopicLength = packer.length + NEW_TOPIC_SHARE * (capacity.length - packer.length);
  packer.addFitting(followUpTools, getLevel);
  packer.addFitting([...overflowTools.filter((tool) => wasSent.has(tool)), ...overflowTools], getLevel);
  packer.addFitting(rankedTools, getLevel, hasTopic ? newTopicLength : Infinity);
  packer.addAll(sentTools, getLevel);
  const isUnderused = packer.length < MIN_USED_SHARE * capacity.length;
  if (ranking && (isChanging || isUnderused)) packer.addFitting(ranking.tools, getLevel);

  const tools = orderTools(packer, fixedTools, sentTools);
  const sentNames = listNames([...new Set(tools).difference(new Set(fixedTools))]);
  return {
    definitions: tools.map((tool) => packer.definitions.get(tool)!),
    toolSet: {
      ...toolSet,
      sentNames,
      matchedNames,
      detailedNames: sentNames.filter((name) => detailedNames.has(name)),
    },
  };
}
