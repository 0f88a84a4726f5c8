// Chat Completions has no standard field for reasoning. Some services require theirs back in a tool loop, and others
// reject any field but their own. So a reply records the form in which its reasoning arrived, and is replayed in it.
import type { MetadataExtractor } from '@ai-sdk/openai-compatible';
import type { JSONObject, LanguageModelV4Message } from '@ai-sdk/provider';
import { isObject } from '../../../protocol/json.ts';
import { createReplyTooLongError, MAX_REPLY_CHARACTERS } from './failures.ts';

/** The key of a `ReasoningReplay` in a part's provider metadata. It is stored. */
export const REPLAY_METADATA_KEY = 'reasoningReplay';

/** `field` is the field of the delta that had the reasoning. */
type ReasoningReplay =
  /** DeepSeek, Kimi and llama.cpp use the first; Groq, Cerebras, vLLM and Ollama the second; Mistral the third. */
  | { field: 'reasoning_content' | 'reasoning' | 'content' }
  /** OpenRouter. */
  | { field: 'reasoning_details'; details: JSONObject[] };

/** The field that holds the streamed text, by the type of the detail. Other types arrive whole. */
const DETAIL_TEXT_FIELDS = new Map([
  ['reasoning.text', 'text'],
  ['reasoning.summary', 'summary'],
]);

/** Joins the fragments of a block, because its signature, which arrives last, covers the whole text. */
function appendDetail(details: JSONObject[], fragment: JSONObject): void {
  const last = details.at(-1);
  const textField = DETAIL_TEXT_FIELDS.get(fragment.type as string);
  const isNextBlock = !!last?.signature && fragment.signature !== last.signature && !!fragment.text;
  if (!last || !textField || last.type !== fragment.type || last.index !== fragment.index || isNextBlock) {
    details.push({ ...fragment });
    return;
  }
  for (const [key, value] of Object.entries(fragment))
    if (key === textField) last[key] = [last[key], value].join('');
    else last[key] ||= value;
}

function findReasoningField(delta: JSONObject): 'reasoning_content' | 'reasoning' | 'content' | undefined {
  if (delta.reasoning_content) return 'reasoning_content';
  if (delta.reasoning) return 'reasoning';
  const chunks = Array.isArray(delta.content) ? delta.content : [];
  return chunks.some((chunk) => isObject(chunk) && chunk.type === 'thinking') ? 'content' : undefined;
}

/** Puts the `ReasoningReplay` of a stream in the metadata of its `finish` part. */
export const reasoningExtractor: MetadataExtractor = {
  extractMetadata: async () => undefined,
  createStreamExtractor() {
    const details: JSONObject[] = [];
    let detailsLength = 0;
    let field: ReturnType<typeof findReasoningField>;
    return {
      processChunk(chunk) {
        const delta = (chunk as { choices?: { delta?: JSONObject }[] }).choices?.[0]?.delta;
        if (!delta) return;
        field ??= findReasoningField(delta);
        if (!Array.isArray(delta.reasoning_details)) return;
        for (const fragment of delta.reasoning_details as unknown[]) {
          if (!isObject(fragment)) continue;
          const { text, summary, data } = fragment;
          detailsLength += [text, summary, data].join('').length;
          appendDetail(details, fragment as JSONObject);
        }
        if (detailsLength > MAX_REPLY_CHARACTERS) throw createReplyTooLongError();
      },
      buildMetadata() {
        const replay: ReasoningReplay | undefined = details.length
          ? { field: 'reasoning_details', details }
          : field && { field };
        return replay && { [REPLAY_METADATA_KEY]: replay };
      },
    };
  },
};

function toMessageFields(replay: ReasoningReplay, reasoning: string, answer: string): JSONObject {
  if (replay.field === 'reasoning_details') return { reasoning_details: replay.details };
  if (replay.field !== 'content') return { [replay.field]: reasoning };
  const thinking = { type: 'thinking', thinking: [{ type: 'text', text: reasoning }] };
  return { content: answer ? [thinking, { type: 'text', text: answer }] : [thinking] };
}

/** Replaces the reasoning parts of `message` with the field that they arrived in. Reasoning without one is omitted. */
export function replayReasoning(message: LanguageModelV4Message): LanguageModelV4Message {
  if (message.role !== 'assistant') return message;
  const joinParts = (type: 'text' | 'reasoning'): string =>
    message.content.map((part) => (part.type === type ? part.text : '')).join('');
  const content = message.content.filter(({ type }) => type !== 'reasoning');
  const replay = message.content.map((part) => part.providerOptions?.[REPLAY_METADATA_KEY]).find(Boolean);
  if (!replay) return { ...message, content };
  const openaiCompatible = toMessageFields(
    replay as ReasoningReplay,
    joinParts('reasoning'),
    joinParts('text'),
  );
  return { ...message, content, providerOptions: { ...message.providerOptions, openaiCompatible } };
}
