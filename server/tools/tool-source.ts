import type { RemoteTool } from '../../protocol/tools/tool.ts';
import type { Page, PageAbility } from '../../protocol/wire/commands.ts';
import type { Snapshot } from '../catalog/snapshot.ts';
import type { BuiltInTool } from './built-in-tool.ts';
import type { Executor } from './executors/executor.ts';
import type { ResolvedTool, ToolDefinition } from './resolved-tool.ts';

/** The inputs that determine which tools exist. */
export interface ToolScope {
  snapshot: Snapshot;
  /** Undefined for a caller that has no page, such as an MCP client. */
  page?: Page;
}

/** One origin of tools. A source does not apply policy: the resolver does. */
export interface ToolSource<Tool extends ToolDefinition = ResolvedTool> {
  /** Names are unique and the order is stable, so that providers can cache the prompt. Don't mutate the result. */
  listTools(scope: ToolScope): Tool[];
  findTool(scope: ToolScope, name: string): Tool | undefined;
}

export interface ResolvedRemoteTool extends ResolvedTool {
  executor: Required<Executor>;
  /** Whether the request contains `{{user.id}}`. */
  needsUserId: boolean;
}

/** The owner's HTTP and MCP tools. A tool keeps its object identity until its record or its source's is replaced. */
export interface CatalogToolSource extends ToolSource<ResolvedRemoteTool> {
  /** Resolves `record` under `name`, whether or not it is saved. */
  resolveRecord(snapshot: Snapshot, name: string, record: RemoteTool): ResolvedRemoteTool;
}

/** The abilities that a page has registered, with the governance that the catalog stores for them. */
export interface PageToolSource extends ToolSource {
  /** Returns undefined if an HTTP or MCP tool has the same name. */
  resolveAbility(snapshot: Snapshot, ability: PageAbility): ResolvedTool | undefined;
}

export interface ToolSources {
  catalog: CatalogToolSource;
  page: PageToolSource;
  builtIn: ToolSource<BuiltInTool>;
}
