// The tools of a conversation's model requests. They are stored, so that every server sends the same tools in the
// same order, and so that trimming the history does not unload any.
import type { AllKeys } from '../platform/database/stored-json.ts';

export interface LoadedTool {
  name: string;
  /** The model asked for the definition with every parameter. */
  isFull: boolean;
}

/** Names are the tools' own, not their aliases. Policy is applied to them again for each request. */
export interface ToolSet {
  /** The tools that were last chosen because not all fit, in the order of that request. */
  sentNames: string[];
  /** Those of `sentNames` that were the best matches when they were added, and so have longer definitions. */
  detailedNames: string[];
  /** The tools that the model loaded, oldest first. */
  loadedTools: LoadedTool[];
  /** The confident matches for the latest messages, newest first. */
  matchedNames: string[];
  /** The sequence number of the visitor message for which the tools were last ranked. */
  rankedSeq: number;
}

/** Part of the JSON in `conversations.data`. Its keys are frozen. */
export interface StoredToolSet {
  sent: string[];
  detailed: string[];
  loaded: { name: string; full: boolean }[];
  matched: string[];
  seq: number;
}

export const EMPTY_TOOL_SET: ToolSet = {
  sentNames: [],
  detailedNames: [],
  loadedTools: [],
  matchedNames: [],
  rankedSeq: 0,
};

/** No request has more tools. */
const MAX_LOADED_TOOLS = 128;

/** Makes `tools` the newest loaded tools. A tool that was loaded in full stays so. */
export function addLoadedTools(toolSet: ToolSet, tools: LoadedTool[]): ToolSet {
  const isFullByName = new Map<string, boolean>();
  for (const { name, isFull } of [...toolSet.loadedTools, ...tools]) {
    const wasFull = isFullByName.get(name) ?? false;
    isFullByName.delete(name);
    isFullByName.set(name, isFull || wasFull);
  }
  const loadedTools = [...isFullByName].map(([name, isFull]) => ({ name, isFull }));
  return { ...toolSet, loadedTools: loadedTools.slice(-MAX_LOADED_TOOLS) };
}

export function parseToolSet({ sent, detailed, loaded, matched, seq }: StoredToolSet): AllKeys<ToolSet> {
  return {
    sentNames: sent,
    detailedNames: detailed,
    loadedTools: loaded.map(({ name, full }) => ({ name, isFull: full })),
    matchedNames: matched,
    rankedSeq: seq,
  };
}

export function serializeToolSet(toolSet: ToolSet): AllKeys<StoredToolSet> {
  return {
    sent: toolSet.sentNames,
    detailed: toolSet.detailedNames,
    loaded: toolSet.loadedTools.map(({ name, isFull }) => ({ name, full: isFull })),
    matched: toolSet.matchedNames,
    seq: toolSet.rankedSeq,
  };
}
