import type { SharedV4ProviderMetadata } from '@ai-sdk/provider';
import type { CallState } from '../../protocol/calls.ts';
import type { Item, NoticeCode, Offer } from '../../protocol/wire/events.ts';
import type { ReplyOrigin, RequestRecord } from './request-record.ts';

export interface TextPart {
  type: 'text' | 'reasoning';
  text: string;
  /** Sent back to the provider with the part, such as the signature of a reasoning block. */
  providerMetadata?: SharedV4ProviderMetadata;
}

/** A tool call in a model reply. `id`, `name` and `input` are as the model wrote them. */
export interface ToolPart {
  type: 'tool';
  /** The provider's ID of the tool call. */
  id: string;
  /** The model-facing tool name. */
  name: string;
  /** The raw arguments, which may not be valid JSON. */
  input: string;
  providerMetadata?: SharedV4ProviderMetadata;
  /** The call in the ledger. Its state at the next request is this part's result. */
  callId?: string;
  /** The arguments that a repair removed from the call. The model may have meant to clear those values. */
  omittedArgumentNames?: string[];
  /** The result if no call was created: the tool or the arguments were invalid, or the model searched for tools. */
  inlineResult?: InlineResult;
}

export interface InlineResult {
  isSuccess: boolean;
  text: string;
  /** The tools that a search returned. Only earlier releases wrote it: a `ToolSet` now has them. */
  foundToolNames?: string[];
}

export type Part = TextPart | ToolPart;

/** A conversation consists of entries and calls. An entry is immutable, except that a request gets its reply. */
export type EntryData =
  | { type: 'visitor'; text: string }
  /**
   * A model request and its reply. It is stored without `parts` when the request starts, and stays so if there is no
   * reply. An earlier release stored neither `request` nor `origin`.
   */
  | {
      type: 'assistant';
      parts: Part[];
      request?: RequestRecord;
      origin?: ReplyOrigin;
      /** The link targets whose addresses were known when the reply was stored. */
      knownLinks?: string[];
    }
  | { type: 'notice'; code: NoticeCode }
  | { type: 'offer'; tools: Offer[] }
  /** Only for the model: a call ended that was open in its last prompt, or that it did not propose. */
  | { type: 'update'; callId: string; state: CallState };

export type Entry = EntryData & {
  id: string;
  seq: number;
  /** Not stored. Set in a model's history if the entries that follow this one were too large to load. */
  precedesGap?: boolean;
};

export type ReplyEntry = Extract<Entry, { type: 'assistant' }>;

/** Returns the visible text of a reply, without reasoning and tool calls. */
export function joinTextParts(parts: Part[]): string {
  return parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
}

/** Returns the transcript item for `entry`, or undefined if it has nothing to display. */
export function toEntryItem(entry: Entry): Item | undefined {
  const { id, seq } = entry;
  if (entry.type === 'update') return undefined;
  if (entry.type === 'notice') return { type: 'notice', code: entry.code, id, seq };
  if (entry.type === 'offer') return { type: 'offer', tools: entry.tools, id, seq };
  const text = entry.type === 'visitor' ? entry.text : joinTextParts(entry.parts);
  const knownLinks = entry.type === 'assistant' ? entry.knownLinks : undefined;
  return text.trim() ? { type: 'message', id, seq, role: entry.type, text, knownLinks } : undefined;
}
