import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import type { Signer } from './signer.ts';

export interface ModelReply {
  /** An iterable is streamed one delta at a time, so a test can keep a reply open. */
  text?: string | Iterable<string> | AsyncIterable<string>;
  /** A string `args` is sent verbatim, so it can be invalid JSON. Gemini's format has no such case. */
  calls?: { name: string; args?: unknown; id?: string }[];
  /** Sends the calls' fragments interleaved. Chat Completions only. */
  interleave?: boolean;
  /** The text of the reasoning, or false for a reply without any. */
  reasoning?: string | false;
  /** Ends the reply as the output limit does. */
  isTruncated?: boolean;
  /** Answers with this HTTP status and the provider's error body instead. */
  status?: number;
}

/** A `ModelReply` with its defaults applied. */
export interface OutgoingReply extends Pick<ModelReply, 'interleave' | 'isTruncated'> {
  deltas: Iterable<string> | AsyncIterable<string>;
  calls: { id: string; name: string; json: string }[];
  reasoning: string | false;
}

export interface PromptMessage {
  role: 'user' | 'assistant' | 'tool';
  text: string;
}

/** The parts of a request, in one form for all providers. */
export interface Prompt {
  tools: { name: string; schema: any }[];
  /** Each tool result is one message. System messages, calls and reasoning are omitted. */
  messages: PromptMessage[];
  /** The number of reasoning blocks or signatures that the request sends back. */
  reasoningCount: number;
  /** The input in the order in which providers cache it: tools, system, messages. */
  blocks: unknown[];
}

export interface ModelRequest {
  body: any;
  headers: IncomingHttpHeaders;
  /** Issues and verifies the signatures of one mock, as for one account. */
  signer: Signer;
}

/** `message` and any other fields go into the provider's error body. */
export interface Violation {
  message: unknown;
  status?: number;
  [field: string]: unknown;
}

/** The provider's documentation, its published code, or a user's report of the error. */
export type Source = { docs: string } | { code: string } | { report: string };

export interface Rule {
  name: string;
  source: Source;
  /** Set if other services of the same API need the opposite, so that a client learns the rule only from its error. */
  isNegotiated?: boolean;
  /** Yields a message or a `Violation` for each part of `request` that the provider rejects. */
  findViolations(request: ModelRequest): Iterable<string | Violation>;
}

/** The mock of one service. */
export interface Provider {
  /** The value of SYNCANIX_MODEL. The SDK shapes its requests by the model's name, so most are real names. */
  model: string;
  basePath: string;
  /** The endpoint, relative to `basePath`. */
  path: RegExp;
  rules: Rule[];
  overflow: { source: Source; describe(tokenCount: number, limit: number): Violation };
  createCallId(serial: number): string;
  readPrompt(body: any): Prompt;
  sendError(response: ServerResponse, violation: Violation & { status: number }): void;
  streamReply(response: ServerResponse, reply: OutgoingReply, request: ModelRequest): Promise<void>;
}
