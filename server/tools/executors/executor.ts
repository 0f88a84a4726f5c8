import type { CallOutcome } from '../../../protocol/calls.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { RequestTrace } from '../../../tool-runtime/relay/channel.ts';
import type { BrowserRequest } from '../../../tool-runtime/relay/tool-request.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';

/** The inputs of one claimed call. */
export interface Invocation {
  /** Already validated against the tool's schema. A number that a double would round is a LosslessNumber. */
  args: JsonObject;
  callId: string;
  conversationId: string;
  /** The verified `sub` claim, or null for a guest. */
  user: string | null;
  /** The verified claims, for `{{user.claims.NAME}}`. */
  claims?: JsonObject | null;
  /** The visitor's JWT. Present whenever the tool has `forwardsToken`. */
  token?: string;
  /** The catalog version that authorized the claim. */
  snapshot: Snapshot;
}

/** Why a request of a call got no usable response. */
export interface RequestFailure {
  /** For the owner alone, since it may name connections, hosts and settings. */
  cause: string;
  /** False if the call ended before it tried to send any request, as when it had no access token. */
  isSent: boolean;
}

/** An invocation that the server runs itself. */
export interface Execution extends Invocation {
  /** Re-evaluates policy. Call it before each retry. */
  isStillAllowed(): Promise<boolean>;
  /** See `RequestChannel.recordWork`. */
  recordWork?(byteCount: number): void;
  /** See `RequestChannel.recordNoEffect`. */
  recordNoEffect?(): void;
  recordFailure?(failure: RequestFailure): void;
  /** Aborted when the shutdown grace period ends. */
  signal: AbortSignal;
  /** In a tool test, receives the request and the response. */
  trace?: RequestTrace;
}

/** Runs the calls of one tool. Callers are independent of its transport. */
export interface Executor {
  /** Runs a call on the server. A thrown ApiError fails it as not sent; any other error makes its outcome `unknown`. */
  execute(execution: Execution): Promise<CallOutcome>;
  /**
   * Builds the request that the widget's worker sends. A thrown ApiError fails the call as not sent. Only a tool that
   * can have `runsOn: 'browser'` needs this.
   */
  buildBrowserRequest?(invocation: Invocation): BrowserRequest;
}
