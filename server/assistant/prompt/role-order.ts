import type { LanguageModelV4Message } from '@ai-sdk/provider';

const MISSING_REPLY = '[No reply]';
const MISSING_MESSAGE = '[No message]';

export function createTextMessage(role: 'user' | 'assistant', text: string): LanguageModelV4Message {
  return { role, content: [{ type: 'text', text }] };
}

/**
 * Returns `messages` in a role order that every provider accepts: a user message is first or follows an assistant
 * message, and an assistant message is neither first nor last and does not follow another. It inserts placeholders
 * and never merges, so if `messages` is extended after a user or tool message, the result is only extended too.
 */
export function normalizeRoleOrder(messages: LanguageModelV4Message[]): LanguageModelV4Message[] {
  const ordered: LanguageModelV4Message[] = [];
  for (const message of messages) {
    const expectsUser = (ordered.at(-1)?.role ?? 'assistant') === 'assistant';
    if (message.role === 'user' && !expectsUser) ordered.push(createTextMessage('assistant', MISSING_REPLY));
    if (message.role === 'assistant' && expectsUser) ordered.push(createTextMessage('user', MISSING_MESSAGE));
    ordered.push(message);
  }
  if (ordered.at(-1)?.role === 'assistant') ordered.push(createTextMessage('user', MISSING_MESSAGE));
  return ordered;
}
