import { anthropic } from './anthropic.ts';
import { createChatProvider } from './chat-completions.ts';
import * as profiles from './chat-profiles.ts';
import { gemini } from './gemini.ts';
import type { ModelRequest, Provider, Violation } from './provider.ts';
import { responses } from './responses.ts';

export const PROVIDERS = {
  anthropic,
  openai: responses,
  google: gemini,
  compatible: createChatProvider(profiles.compatible),
  'openai-chat': createChatProvider(profiles.openaiChat),
  mistral: createChatProvider(profiles.mistral),
  cerebras: createChatProvider(profiles.cerebras),
  alternating: createChatProvider(profiles.alternating),
  openrouter: createChatProvider(profiles.openrouter),
  deepseek: createChatProvider(profiles.deepseek),
} satisfies Record<string, Provider>;

export type ProviderName = keyof typeof PROVIDERS;

export const PROVIDER_NAMES = Object.keys(PROVIDERS) as ProviderName[];

/** Returns the first rule of `provider` that `request` violates. */
export function findViolation(
  provider: Provider,
  request: ModelRequest,
): { rule: string; isNegotiated?: boolean; violation: Violation } | undefined {
  for (const { name, isNegotiated, findViolations } of provider.rules) {
    const [violation] = findViolations(request);
    if (violation)
      return {
        rule: name,
        isNegotiated,
        violation: typeof violation === 'string' ? { message: violation } : violation,
      };
  }
  return undefined;
}
