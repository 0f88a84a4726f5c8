import type {
  EmbeddingModelV4,
  LanguageModelV4,
  LanguageModelV4CallOptions,
  ProviderV4,
} from '@ai-sdk/provider';
import { Agent, request } from 'undici';
import { toResponse } from '../../platform/outbound/response.ts';
import { createAdjustingFetch } from './compatible-adjustments.ts';
import { reasoningExtractor, replayReasoning } from './compatible-reasoning.ts';
import { ModelError } from './failures.ts';
import { TemplateDetector } from './think-tags/template-detector.ts';

export type Provider = 'openai' | 'anthropic' | 'google' | 'compatible';

export interface ModelConfig {
  provider: Provider;
  name: string;
  baseURL?: string;
  apiKey?: string;
  fetch?: typeof fetch;
}

export interface ModelClient extends Pick<LanguageModelV4, 'doStream'> {
  templateDetector: TemplateDetector;
}

/** HTTP/2 is off, so that each request has its own connection and a broken connection fails only one reply. */
const dispatcher = new Agent({ allowH2: false });

/** For a provider's default URL or one from the environment. Uses less CPU than the global `fetch`, and follows no redirect. */
const fetchUnguarded: typeof fetch = async (url, { method, headers, body, signal } = {}) =>
  toResponse(
    await request(url as string, {
      dispatcher,
      method,
      headers: headers as Record<string, string>,
      body: body as string,
      signal,
    }),
  );

/** Imports only the provider in use, which keeps startup fast. */
async function loadProvider({ provider, name, ...overrides }: ModelConfig): Promise<ProviderV4> {
  const options = { fetch: fetchUnguarded, ...overrides };
  if (provider !== 'compatible' && !options.apiKey) {
    // With an undefined key the SDK reads the provider's variable, which may be meant for another host.
    options.apiKey = '';
    options.fetch = () =>
      Promise.reject(new ModelError('unavailable', `No API key is set for ${provider}:${name}.`));
  }
  switch (provider) {
    case 'openai':
      return (await import('@ai-sdk/openai')).createOpenAI(options);
    case 'anthropic':
      return (await import('@ai-sdk/anthropic')).createAnthropic(options);
    case 'google':
      return (await import('@ai-sdk/google')).createGoogleGenerativeAI(options);
    case 'compatible':
      return (await import('@ai-sdk/openai-compatible')).createOpenAICompatible({
        ...options,
        name: provider,
        baseURL: options.baseURL ?? '',
        includeUsage: true,
        fetch: createAdjustingFetch(options.fetch),
        metadataExtractor: reasoningExtractor,
      });
  }
}

/**
 * With `store: false`, OpenAI accepts earlier reasoning only in encrypted form. The SDK requests that form for the
 * reasoning models that it knows by name. This requests it for any model that has sent reasoning, such as an alias.
 */
function includeEncryptedReasoning(options: LanguageModelV4CallOptions): LanguageModelV4CallOptions {
  const hasReasoning = options.prompt.some(
    (message) =>
      message.role === 'assistant' &&
      message.content.some((part) => part.type === 'reasoning' && part.providerOptions?.openai),
  );
  if (!hasReasoning) return options;
  const openai = { ...options.providerOptions?.openai, include: ['reasoning.encrypted_content'] };
  return { ...options, providerOptions: { ...options.providerOptions, openai } };
}

function adaptRequest(provider: Provider, options: LanguageModelV4CallOptions): LanguageModelV4CallOptions {
  if (provider === 'compatible') return { ...options, prompt: options.prompt.map(replayReasoning) };
  return provider === 'openai' ? includeEncryptedReasoning(options) : options;
}

export async function createModelClient(config: ModelConfig): Promise<ModelClient> {
  const model = (await loadProvider(config)).languageModel(config.name);
  return {
    doStream: (options) => model.doStream(adaptRequest(config.provider, options)),
    templateDetector: new TemplateDetector(),
  };
}

export async function createEmbeddingClient(config: ModelConfig): Promise<EmbeddingModelV4> {
  return (await loadProvider(config)).embeddingModel(config.name);
}
