import type { ServerResponse } from 'node:http';
import { startBackend, type ReceivedRequest } from './http.ts';
import { serializePrompt } from './model/prefix.ts';
import type { ModelReply, ModelRequest, OutgoingReply, Prompt, Provider } from './model/provider.ts';
import { findViolation, PROVIDERS, type ProviderName } from './model/providers.ts';
import { createSigner } from './model/signer.ts';

export { writeChunk } from './model/chat-completions.ts';
export type { ModelReply };

/** A function gets the request's body. It returns the reply, or undefined if it has written the response itself. */
export type ScriptedReply =
  | string
  | ModelReply
  | ((
      request: any,
      response: ServerResponse,
    ) => string | ModelReply | void | Promise<string | ModelReply | void>);

export interface ModelOptions {
  provider?: ProviderName;
  /** Whether to reject what the provider rejects. Benchmarks turn it off, because validation takes CPU time. */
  isStrict?: boolean;
  /** The context window, at four characters a token. A longer request gets the provider's overflow error. */
  contextTokens?: number;
}

export interface Rejection {
  rule: string;
  message: unknown;
  request: any;
}

const API_KEY_VARIABLES: Partial<Record<ProviderName, string>> = {
  anthropic: 'ANTHROPIC_API_KEY',
  openai: 'OPENAI_API_KEY',
  google: 'GOOGLE_GENERATIVE_AI_API_KEY',
};

export const DEFAULT_REASONING = 'Let me work out what the visitor needs.';

let callCount = 0;

function applyDefaults(reply: ModelReply, provider: Provider): OutgoingReply {
  const { text = [], calls = [], reasoning = DEFAULT_REASONING } = reply;
  return {
    ...reply,
    reasoning,
    deltas: typeof text === 'string' ? [text] : text,
    calls: calls.map(({ name, args = {}, id = provider.createCallId(++callCount) }) => ({
      id,
      name,
      json: typeof args === 'string' ? args : JSON.stringify(args),
    })),
  };
}

function validateRequest(
  provider: Provider,
  { url }: ReceivedRequest,
  request: ModelRequest,
): ReturnType<typeof findViolation> {
  if (url.startsWith(provider.basePath) && provider.path.test(url.slice(provider.basePath.length)))
    return findViolation(provider, request);
  return { rule: 'endpoint', violation: { status: 404, message: `No endpoint at ${url}.` } };
}

export type MockModel = Awaited<ReturnType<typeof startModel>>;

/**
 * Starts a mock of a provider's API. It sends the enqueued replies in order, and then `defaultReply`. A rejected
 * request consumes no reply, and makes `close` throw unless the test has removed it from `rejections`.
 */
export async function startModel(defaultReply: ScriptedReply = 'Done.', options: ModelOptions = {}) {
  const { provider: providerName = 'compatible', isStrict = true, contextTokens } = options;
  const provider: Provider = PROVIDERS[providerName];
  const signer = createSigner();
  const queue: ScriptedReply[] = [];
  const requests: any[] = [];
  const rejections: Rejection[] = [];
  const negotiations: Rejection[] = [];
  const overflows: any[] = [];

  /** Sends the provider's error if it would not accept `request`. Returns whether it did. */
  function rejectRequest(
    received: ReceivedRequest,
    request: ModelRequest,
    response: ServerResponse,
  ): boolean {
    const failure = isStrict && validateRequest(provider, received, request);
    if (failure) {
      const log = failure.isNegotiated ? negotiations : rejections;
      log.push({ rule: failure.rule, message: failure.violation.message, request: request.body });
      provider.sendError(response, { status: 400, ...failure.violation });
      return true;
    }
    if (!contextTokens) return false;
    const tokenCount = Math.ceil(serializePrompt(provider.readPrompt(request.body)).length / 4);
    if (tokenCount <= contextTokens) return false;
    overflows.push(request.body);
    provider.sendError(response, { status: 400, ...provider.overflow.describe(tokenCount, contextTokens) });
    return true;
  }

  const backend = await startBackend(async (received, response) => {
    const request = { body: JSON.parse(received.body), headers: received.headers, signer };
    if (rejectRequest(received, request, response)) return;
    requests.push(request.body);
    const scripted = queue.shift() ?? defaultReply;
    const result = typeof scripted === 'function' ? await scripted(request.body, response) : scripted;
    if (result === undefined) return;
    const reply = typeof result === 'string' ? { text: result } : result;
    if (reply.status) provider.sendError(response, { status: reply.status, message: 'The request failed.' });
    else await provider.streamReply(response, applyDefaults(reply, provider), request);
  });

  const getPrompt = (index = -1): Prompt => provider.readPrompt(requests.at(index));
  const keyVariable = API_KEY_VARIABLES[providerName];
  return {
    ...backend,
    /** The environment variables that point a server at this model. */
    env: {
      SYNCANIX_MODEL: provider.model,
      SYNCANIX_MODEL_URL: backend.url + provider.basePath,
      ...(keyVariable && { [keyVariable]: 'key' }),
    },
    /** The bodies of the accepted requests, in the provider's format. */
    requests,
    rejections,
    /** The rejections by a rule that `isNegotiated`. They don't fail the test, since the client adjusts and resends. */
    negotiations,
    /** The bodies of the requests that exceeded `contextTokens`. */
    overflows,
    enqueueReplies(...replies: ScriptedReply[]) {
      queue.push(...replies);
    },
    readPrompt: provider.readPrompt,
    /** Returns the prompt of the request at `index`, by default the last. */
    getPrompt,
    listPrompts: (): Prompt[] => requests.map(provider.readPrompt),
    getToolResults: (index = -1): string[] =>
      getPrompt(index).messages.flatMap(({ role, text }) => (role === 'tool' ? text : [])),
    getToolNames: (index = -1): string[] => getPrompt(index).tools.map(({ name }) => name),
    async close() {
      await backend.close();
      if (!rejections.length) return;
      const { rule, message, request } = rejections[0]!;
      const roles = (request.messages ?? request.contents ?? request.input).map(
        (item: any) => item.role ?? item.type,
      );
      throw new Error(
        `The ${providerName} mock rejected ${rejections.length} request(s). The first has the roles [${roles}], and violates "${rule}": ${JSON.stringify(message)}`,
      );
    },
  };
}

/** Returns a reply that calls the tool `name`. */
export const createToolCallReply = (name: string, args: unknown = {}): ModelReply => ({
  calls: [{ name, args }],
});
