import type { JsonObject } from '../../protocol/json.ts';
import type { RuleInput } from '../../protocol/rules.ts';
import type { Page } from '../../protocol/wire/commands.ts';
import type { Snapshot } from '../catalog/snapshot.ts';
import type { ResolvedTool, ToolDefinition } from './resolved-tool.ts';
import type { StoredResult } from './results/read-stored-result.ts';

/** The inputs that decide whether a model request includes a built-in tool. */
export interface BuiltInOfferContext {
  snapshot: Snapshot;
  page: Page | undefined;
  visitor: RuleInput;
  /** The names of the page's offered abilities. */
  abilityNames: ReadonlySet<string>;
  /** Whether the request omits some of the offered tools, or parts of their definitions. */
  isToolListPartial: boolean;
  /** Whether the history has a shortened result, or may soon have one. */
  hasReadableResults: boolean;
}

/** What a request says about the tools and the text that it omits. */
export interface ToolGuide {
  /** The text that many definitions share. It is empty or starts with a space. */
  legend: string;
  /** The names of the offered tools. Undefined if the request has all of them. */
  outline?: string;
}

/** Ranks `tools` by embedding, and returns their names. It may throw a `TransactionDeferral`. */
export type SemanticRanker = (tools: ResolvedTool[], query: string) => string[] | undefined;

export interface OfferedTools {
  /** From the catalog. */
  tools: ResolvedTool[];
  abilities: ResolvedTool[];
}

export interface BuiltInCallContext {
  /** Loads the result of the conversation's call at `seq`. Throws an ApiError if it can't be read. */
  loadResult(seq: number): Promise<StoredResult>;
  snapshot: Snapshot;
  /** The site's tools that the visitor may use. Charged to the visitor as one search per reply. */
  listOfferedTools(): OfferedTools;
  /** Finds one of those tools by its name or its alias. */
  findOfferedTool(name: string): ResolvedTool | undefined;
  /** Adds `tools` to the conversation's later requests. With `isFull`, their definitions have every parameter. */
  loadTools(tools: ResolvedTool[], isFull: boolean): void;
  rankSemantically?: SemanticRanker;
}

export interface BuiltInResult {
  /** The tool result that the model receives. */
  text: string;
}

/**
 * A tool that the server provides to the model. `name` and `inputSchema` are sent unmodified, so every provider must
 * accept them. `name` contains a hyphen, which the name of an HTTP or MCP tool can't. A page's ability of the same
 * name replaces it.
 */
export interface BuiltInTool extends ToolDefinition {
  isOffered(context: BuiltInOfferContext): boolean;
  /** Returns the definition with `guide` in it. Only the tool that loads other tools has this. */
  withGuide?(guide: ToolGuide): ToolDefinition;
  /**
   * Runs inside the transaction that records the reply, and creates no call in the ledger, so it must have no side
   * effects outside `context`. `args` is not validated against `inputSchema`. A thrown ApiError becomes an error result.
   */
  execute(args: JsonObject, context: BuiltInCallContext): BuiltInResult | Promise<BuiltInResult>;
}
