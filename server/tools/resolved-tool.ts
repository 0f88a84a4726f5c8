import type { JsonObject } from '../../protocol/json.ts';
import { getPermission, getSideEffect, type GovernedTool } from '../../protocol/policy.ts';
import type { PreviewConfig } from '../../protocol/tools/preview.ts';
import type { Executor, Invocation } from './executors/executor.ts';
import type { BoundValue } from '../../protocol/tools/source-settings.ts';

/** What a model needs in order to call a tool. */
export interface ToolDefinition {
  name: string;
  description: string;
  inputSchema: JsonObject;
}

export type Caller = Pick<Invocation, 'user' | 'claims'>;

export interface ArgumentPath {
  name: string;
  /** Set for a field of an object argument whose fields the API reads as parameters, such as a whole body. */
  container?: string;
}

/** An argument of one tool that an entry of `boundArguments` covers. */
export interface BoundArgument extends ArgumentPath {
  /** The entry's key. */
  boundName: string;
  template: BoundValue;
}

/** The `boundArguments` of a tool's import or MCP server, applied to that tool. Each method may throw an `ApiError`. */
export interface ArgumentBinding {
  paths: BoundArgument[];
  /** Throws if `args`, from a caller, would set a bound name. */
  assertNotSupplied(args: JsonObject): void;
  /** Returns the bound values, except credentials. */
  resolvePublicValues(caller: Caller): JsonObject;
  /** Returns `args` with every bound value. */
  addValues(args: JsonObject, caller: Caller): JsonObject;
}

/** An ability, an HTTP tool or an MCP tool, in the one shape that policy, the ledger and the model use. */
export interface ResolvedTool extends ToolDefinition, GovernedTool {
  title: string;
  /** Set if the tool's source binds any argument. `inputSchema` omits the bound ones. */
  binding?: ArgumentBinding;
  /** Whether the owner wants the tool in every model request. */
  isPinned: boolean;
  tags: readonly string[];
  /** The OpenAPI document or MCP server that the tool was imported from. */
  source?: string;
  /** Undefined except for an HTTP tool. */
  method?: string;
  /** An HTTP tool's URL template, without origin and query. It may contain a credential, so it must not leave the server. */
  path?: string;
  /** An HTTP tool's body template. */
  bodyTemplate?: unknown;
  /** The parameters of an HTTP tool's record that its request never sends. `inputSchema` omits them. */
  unusedParameters?: string[];
  /** Set if a caller could supply an argument that the request does not send: an unused or an undeclared one. */
  findUnsentName?(argumentNames: string[]): string | undefined;
  /** An HTTP tool's origin or an MCP server's URL, which must not leave the server. Undefined for the site itself. */
  system?: string;
  preview?: PreviewConfig;
  /** The ability's action has a `preview`. */
  hasPagePreview?: boolean;
  /** The record's `confirm`. */
  questionTemplate?: string;
  runsOn: 'page' | 'browser' | 'server';
  /** The maximum duration of a call, retries included. */
  maxDurationMs: number;
  isUndoable: boolean;
  /** Whether the owner declared that repeating a call has no further effect. */
  isIdempotent: boolean;
  /** Whether a call needs the visitor's JWT. */
  forwardsToken: boolean;
  /** Undefined for an ability, whose handler is in the page. */
  executor?: Executor;
  /** Changes with the tool's definition, but not with its governance. Stored with each call. */
  getFingerprint(): string;
  /** Changes only if the same arguments would produce a different request. Undefined for an ability. */
  getRequestFingerprint?(): string;
}

export const isWriteTool = (tool: ResolvedTool): boolean => getSideEffect(getPermission(tool)) !== 'read';

/** Returns the name of an argument in `argsJson` that the request of `tool` would not send. */
export const findUnusedArgument = (tool: ResolvedTool, argsJson: string): string | undefined =>
  tool.findUnsentName?.(Object.keys(JSON.parse(argsJson) as object));

/** An MCP caller has no page to run a tool in, and no site token to forward. */
export const isServedByMcp = (tool: ResolvedTool): boolean => tool.runsOn === 'server' && !tool.forwardsToken;

/** Compares by code unit, so that the order is the same in every locale. */
export function compareByName(a: { name: string }, b: { name: string }): number {
  if (a.name === b.name) return 0;
  return a.name < b.name ? -1 : 1;
}
