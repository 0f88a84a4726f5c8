// Claude signs its reasoning together with the system prompt, tools and messages before it, and rejects a request
// that replays it after anything else. Each reply therefore stores a digest of its request.
import { createHash } from 'node:crypto';
import type { LanguageModelV4Message } from '@ai-sdk/provider';
import type { ModelConfig } from '../providers/clients.ts';
import type { RenderedHistory } from './messages.ts';

/** The name also finds Claude behind a gateway such as OpenRouter. */
export function isPrefixBound({ provider, name }: Pick<ModelConfig, 'provider' | 'name'>): boolean {
  return provider === 'anthropic' || /claude/i.test(name);
}

function omitReasoning(message: LanguageModelV4Message): LanguageModelV4Message {
  if (message.role !== 'assistant') return message;
  const content = message.content
    .filter(({ type }) => type !== 'reasoning')
    .map((part) => ({ ...part, providerOptions: undefined }));
  return { role: 'assistant', content };
}

/**
 * Removes the reasoning of each reply whose prefix has changed, and returns the digest of the resulting request.
 * @param preamble Everything that the request has before its messages.
 */
export function omitUnboundReasoning(
  preamble: unknown,
  { messages, prefixDigests }: RenderedHistory,
): { messages: LanguageModelV4Message[]; prefixDigest: string } {
  const hash = createHash('sha256').update(JSON.stringify(preamble));
  const getDigest = (): string => hash.copy().digest('base64url');
  const boundMessages = messages.map((message) => {
    const isBound = prefixDigests.has(message) && prefixDigests.get(message) === getDigest();
    const sentMessage = isBound ? message : omitReasoning(message);
    hash.update(JSON.stringify(sentMessage));
    return sentMessage;
  });
  return { messages: boundMessages, prefixDigest: getDigest() };
}
