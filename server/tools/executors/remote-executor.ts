import type { CallOutcome } from '../../../protocol/calls.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { RunsOn } from '../../../protocol/tools/remote.ts';
import type { RemoteTool } from '../../../protocol/tools/tool.ts';
import type { BrowserRequest } from '../../../tool-runtime/relay/tool-request.ts';
import type { Draft } from '../../catalog/draft.ts';
import type { Execution, Invocation } from './executor.ts';
import type { SourceSettings } from '../../../protocol/tools/source-settings.ts';

/**
 * A record with what it inherits from its import or MCP server. An HTTP tool has the headers in its `request` instead.
 * `boundArguments` has only the entries that apply to the tool.
 */
export type InheritingTool<Tool extends RemoteTool = RemoteTool> = Tool & Omit<SourceSettings, 'rule'>;

export interface RemoteInvocation<Tool extends RemoteTool = RemoteTool> extends Invocation {
  tool: InheritingTool<Tool>;
}

export interface RemoteExecution<Tool extends RemoteTool = RemoteTool> extends Execution {
  tool: InheritingTool<Tool>;
}

/** The properties that are derived from a catalog record, in a way that depends on its kind. */
export interface RemoteToolDescription {
  inputSchema: JsonObject;
  runsOn: RunsOn;
  isIdempotent: boolean;
  /** The maximum duration of a call, retries included. */
  maxDurationMs: number;
  /** The record's fields that determine the request. Hashed into stored fingerprints, so keep its shape. */
  target: unknown;
}

/** Implements one kind of catalog record. The catalog source binds it to each record, as that tool's `Executor`. */
export interface RemoteExecutor<Tool extends RemoteTool = RemoteTool> {
  /** Has no side effects. */
  describe(tool: Tool): RemoteToolDescription;
  /**
   * Called before `tool` is saved. Throws an ApiError that names the invalid field. May bind a connection in `draft`.
   * An input schema that equals `validSchema` is not checked again.
   */
  validate(tool: Tool, draft: Draft, validSchema?: JsonObject | null): void;
  /** See `Executor.buildBrowserRequest`. */
  buildBrowserRequest(invocation: RemoteInvocation<Tool>): BrowserRequest;
  /** See `Executor.execute`. */
  execute(execution: RemoteExecution<Tool>): Promise<CallOutcome>;
}

export type RemoteExecutors = {
  [Kind in RemoteTool['kind']]: RemoteExecutor<Extract<RemoteTool, { kind: Kind }>>;
};

export function getExecutor(executors: RemoteExecutors, tool: RemoteTool): RemoteExecutor {
  return executors[tool.kind] as RemoteExecutor;
}
