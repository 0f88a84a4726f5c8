// A real provider client over a scripted `fetch`.
import type { LanguageModelV4Message } from '@ai-sdk/provider';
import { createModelClient, type Provider } from '../../../../../server/assistant/providers/clients.ts';
import {
  streamModelReply,
  type ModelReply,
  type StreamOptions,
} from '../../../../../server/assistant/providers/stream-reply.ts';

export const QUESTION: LanguageModelV4Message = { role: 'user', content: [{ type: 'text', text: 'Hi' }] };

export const createEventResponse = (...events: object[]): Response =>
  new Response(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''), {
    headers: { 'content-type': 'text/event-stream' },
  });

/** A Chat Completions stream of `deltas`. */
export const createChatResponse = (
  deltas: object[] = [{ content: 'Hello' }],
  finishReason = 'stop',
): Response =>
  createEventResponse(...deltas.map((delta) => ({ choices: [{ delta }] })), {
    choices: [{ delta: {}, finish_reason: finishReason }],
  });

export interface ProviderStub {
  /** The bodies that were sent. */
  requests: any[];
  /** Consumed in order. After them, each request gets a short reply. */
  responses: Response[];
  fetchReply(prompt?: LanguageModelV4Message[], options?: Partial<StreamOptions>): Promise<ModelReply>;
}

export async function createProviderStub(
  provider: Provider = 'compatible',
  name = 'stub',
): Promise<ProviderStub> {
  const requests: any[] = [];
  const responses: Response[] = [];
  const client = await createModelClient({
    provider,
    name,
    baseURL: 'http://model.invalid/v1',
    apiKey: 'key',
    async fetch(_url, init) {
      requests.push(JSON.parse(init!.body as string));
      return responses.shift() ?? createChatResponse();
    },
  });
  return {
    requests,
    responses,
    fetchReply: (prompt = [QUESTION], options = {}) =>
      streamModelReply(
        client,
        { prompt, maxOutputTokens: 100, providerOptions: { openai: { store: false } } },
        { signal: new AbortController().signal, idleTimeoutMs: 60_000, ...options },
      ),
  };
}
