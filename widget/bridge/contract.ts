// Every call between the page and the worker, with one interface for each direction. Failures cross as data.
// The worker calls `ready` once it listens, and the page sends nothing before that.
import type { CallOutcome } from '../../protocol/calls.ts';
import type { UserDeclaration } from '../../protocol/embed.ts';
import type { CommandBody } from '../../protocol/wire/commands.ts';
import type { Item, Setup } from '../../protocol/wire/events.ts';
import type { Failure, replySchemas, Reply } from '../../protocol/wire/replies.ts';

/** A command that has a JSON reply: any but `events`. */
export type JsonCommandName = keyof typeof replySchemas;
export type FailedResult = { error: Failure };
export type Result<T> = (T & { error?: undefined }) | (FailedResult & { [Key in keyof T]?: undefined });
export type CommandSender = <Name extends JsonCommandName>(
  name: Name,
  body: CommandBody<Name>,
) => Promise<Result<Reply<Name>>>;

/**
 * The browser's current visitor. The page keeps it in sessionStorage under these field names, so they are a stored
 * format. A visitor that 0.1.0 stored has none of the optional fields.
 */
export interface Visitor {
  token: string;
  /** The key from `setUser`, empty for a guest. */
  user: string;
  userDeclaredAt?: number;
  /** The `sub` that `token` is bound to, empty for a guest. */
  subject?: string;
  subjectDeclaredAt?: number;
  /** A `sub` with which the server rejected `token`. */
  rejectedSubject?: string;
  /** True for the browser's first visitor, until a page has resolved to it. */
  isUnused?: boolean;
  /** The sign-out counter at this visitor's creation. A higher counter means that they have signed out. */
  generation?: number;
  /** Tokens of earlier visitors whose sign-out the server has not acknowledged. */
  revokedTokens?: string[];
  /** The ID of the conversation that a new tab shows. */
  conversation: string;
}

/** What one page knows about its user. The times are those of `Site` in protocol/embed.ts. */
export interface PageIdentity {
  /** `isProvisional`: the page may still declare its user. */
  user: UserDeclaration & { isProvisional: boolean };
  /** The latest declaration of any page. */
  latestUser?: UserDeclaration;
  /** The `sub` of the page's token, and the previous one. Absent until the token provider has returned. */
  subject?: { value: string; at: number; previous?: string; isProvisional: boolean };
  generation: number;
  /** The time of the last sign-out. An older token binds no visitor. */
  resetAt: number;
  /** The server replied `identity_changed` to this pair. */
  rejection?: { token: string; subject: string };
}

/** `pending`: the page has not declared its user yet. `stale`: its declaration is superseded, so it shows nothing. */
export type ResolutionStatus = 'resolved' | 'pending' | 'stale';

export interface Resolution {
  status: ResolutionStatus;
  visitor: Visitor;
  /** This resolution replaced the stored visitor. */
  isReplacement: boolean;
  /** Present if this resolution bound the worker to `visitor`. */
  binding?: { draft: string };
}

/** The site's JWT, absent for a guest, and its `sub`. */
export interface Credentials {
  jwt?: string;
  subject: string;
}

/**
 * `engaged`: a turn or a call of this tab is in progress, so it needs its own stream.
 * `idle`: it only displays the conversation, and shares the leader tab's stream.
 */
export type StreamDemand = 'none' | 'idle' | 'engaged';

export interface ConversationUpdate {
  conversation: string;
  items?: Item[];
  busy?: boolean;
  /** Present on a full sync, when `items` replace all earlier ones. */
  more?: number;
  /** Text to append to the streaming reply, or null when that reply has ended. */
  reply?: { id: string; seq: number; offset: number; text: string } | null;
}

/** What the page calls on the worker. */
export interface WorkerRpc {
  ping(): void;
  /**
   * Resolves the stored visitor. A worker binds to one visitor for its lifetime: the first that resolves, or the
   * page's `boundToken`. `lastVisitor` is the fallback when IndexedDB has no record.
   */
  identify(identity: PageIdentity, lastVisitor?: Visitor, boundToken?: string): Promise<Resolution>;
  /** Reopens the stream with new credentials. */
  reconnect(): void;
  /** Returns `offline` if the server is unreachable too, and otherwise the token provider's `failure`. */
  diagnoseFailure(failure: Failure): Promise<FailedResult>;
  watch(conversation: string, demand: StreamDemand): void;
  /** Ends any backoff and claims tab leadership, because the tab was focused or the network is back. */
  wake(): void;
  /** Caches `credentials` for the next command. Without them, the worker calls `identity` again. */
  keepIdentity(credentials?: Credentials): void;
  command: CommandSender;
  /** Sends a claimed browser-run call. `browserRequest` is the `work` of the claim's reply. */
  relay(claim: CommandBody<'claim'>, browserRequest: unknown): Promise<CallOutcome>;
  /** Runs an owner's test of a browser-run tool. Resolves to whether the server accepted the result. */
  test(secret: string): Promise<boolean>;
  saveDraft(text: string): void;
}

export interface PageInfo {
  server: string;
  origin: string;
  tab: string;
  /** The URLs of the entry files that have run in this page, ending with the running one. */
  widgetUrls: string[];
}

/** What the worker calls on the page. */
export interface PageRpc {
  /** Completes the handshake. */
  ready(): PageInfo;
  /** The server has another build of the widget, or sent a value that this build does not know. */
  onOutdated(): void;
  /** Another tab changed the stored visitor, or the server rejected this one with `rejectedSubject`. */
  identify(rejectedSubject?: string): Promise<void>;
  /** The server has acknowledged every sign-out. */
  onRevoked(): void;
  onSetup(setup: Setup): void;
  onUpdate(update: ConversationUpdate): void;
  /** Sets the connection problem to display, or clears it. */
  setProblem(problem: Failure | undefined): void;
  /** Calls the site's token provider. */
  getCredentials(): Promise<Result<Credentials>>;
  /** Calls the site's headers provider for a browser-run request. */
  getHeaders(request: { method: string; url: string }): Promise<Record<string, string>>;
}

/** The exports of the worker's file. Where workers are forbidden, the page runs the same module itself. */
export interface WorkerModule {
  serve(port: MessagePort, lifetimeSignal?: AbortSignal): void;
}
