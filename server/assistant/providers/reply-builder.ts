import type { LanguageModelV4StreamPart } from '@ai-sdk/provider';
import type { Part, TextPart } from '../../conversations/entries.ts';
import { REPLAY_METADATA_KEY } from './compatible-reasoning.ts';
import { MAX_REPLY_CHARACTERS, createReplyTooLongError } from './failures.ts';
import { ThinkTagParser, type AnswerListener } from './think-tags/think-tag-parser.ts';

export interface ModelReply {
  parts: Part[];
  /** Undefined if the provider reported no usage. `cachedInput` is the part of `input` that was read from its cache. */
  tokens?: { input: number; output: number; cachedInput?: number };
  /** Set if the provider ended the reply early: at the output limit, or by a refusal or a content filter. */
  cutoff?: 'length' | 'content-filter';
  /** Whether the model began a tool call, which a cutoff may have left incomplete. */
  hasToolInput?: boolean;
  /** Set if the stream failed or was aborted. `parts` then has what arrived before that. */
  error?: unknown;
  /** Whether `error` says that the request exceeds the model's context window. */
  isContextOverflow?: boolean;
}

/** Accumulates the parts of a stream into a reply. */
export class ReplyBuilder {
  /** Whether the stream had a `finish` part with a valid reason. */
  isFinished = false;
  /**
   * Whether the reply had a closing `</think>` tag without an opening one. `build` sets it, unless the reply is
   * incomplete or has no text.
   */
  isOpenedByTemplate: boolean | undefined;
  readonly #startsInReasoning: boolean;
  readonly #reply: ModelReply = { parts: [] };
  readonly #listener: AnswerListener;
  readonly #openBlocks = new Map<string, TextPart>();
  readonly #parsers = new Map<TextPart, ThinkTagParser>();
  #characterCount = 0;

  /** If `startsInReasoning`, the text is withheld from `listener` until a closing `</think>` tag. */
  constructor(listener: AnswerListener, startsInReasoning: boolean) {
    this.#listener = listener;
    this.#startsInReasoning = startsInReasoning;
  }

  /** Throws for an `error` part, and once the reply exceeds MAX_REPLY_CHARACTERS. */
  addPart(part: LanguageModelV4StreamPart): void {
    if (part.type === 'error') throw part.error;
    if (part.type.startsWith('tool-')) this.#reply.hasToolInput = true;
    if (part.type === 'tool-call') {
      const { toolCallId: id, toolName: name, input, providerMetadata } = part;
      this.#reply.parts.push({ type: 'tool', id, name, input, providerMetadata });
    } else if (part.type === 'finish') {
      this.#addFinish(part);
    } else if ('id' in part && /^(text|reasoning)-/.test(part.type)) {
      const block = this.#getTextBlock(part);
      if ('providerMetadata' in part && part.providerMetadata) block.providerMetadata = part.providerMetadata;
      if (part.type === 'text-delta') this.#getParser(block).write(part.delta);
      if (part.type === 'reasoning-delta') block.text += part.delta;
    }
    if ('delta' in part) this.#characterCount += part.delta.length;
    if (this.#characterCount > MAX_REPLY_CHARACTERS) throw createReplyTooLongError();
  }

  /** Returns the reply. Call it once, after the stream has ended or failed. */
  build(): ModelReply {
    const reply = this.#reply;
    const isComplete = this.isFinished && !reply.cutoff;
    for (const parser of this.#parsers.values()) parser.end();
    const openedBy = this.#getFirstOpenedBy();
    // An incomplete reply can end before its closing tag.
    const isAllReasoning = this.#startsInReasoning && !openedBy && !isComplete;
    const hasText = !!openedBy || this.#parsers.values().some(({ answer }) => answer.trim());
    if (isComplete && hasText) this.isOpenedByTemplate = openedBy === 'template';

    const parts = reply.parts.flatMap((part): Part[] => {
      const parser = part.type === 'text' && this.#parsers.get(part);
      if (!parser) return [part];
      if (isAllReasoning) return [{ type: 'reasoning', text: parser.reasoning + parser.answer }];
      const answer = { ...part, text: parser.answer };
      return parser.reasoning ? [{ type: 'reasoning', text: parser.reasoning }, answer] : [answer];
    });
    return { ...reply, parts };
  }

  #addFinish({
    usage,
    finishReason,
    providerMetadata,
  }: Extract<LanguageModelV4StreamPart, { type: 'finish' }>): void {
    const reply = this.#reply;
    const { total: input, cacheRead: cachedInput } = usage.inputTokens;
    if (input) reply.tokens = { input, output: usage.outputTokens.total ?? 0, cachedInput };
    const { unified, raw } = finishReason;
    if (unified === 'length' || unified === 'content-filter') reply.cutoff = unified;
    this.isFinished = unified !== 'error' && (unified !== 'other' || !!raw);

    const replay = providerMetadata?.[REPLAY_METADATA_KEY];
    if (!replay) return;
    const replayMetadata = { [REPLAY_METADATA_KEY]: replay };
    const block = reply.parts.find(({ type }) => type === 'reasoning');
    if (block) block.providerMetadata = replayMetadata;
    // Encrypted reasoning has no text, and so no block yet.
    else reply.parts.unshift({ type: 'reasoning', text: '', providerMetadata: replayMetadata });
  }

  #getFirstOpenedBy(): ThinkTagParser['openedBy'] {
    return this.#parsers.values().next().value?.openedBy;
  }

  #getParser(block: TextPart): ThinkTagParser {
    return this.#parsers.getOrInsertComputed(block, () => {
      const isWithheld = (): boolean => this.#startsInReasoning && !this.#getFirstOpenedBy();
      return new ThinkTagParser({
        onText: (text) => {
          if (!isWithheld()) this.#listener.onText(text);
        },
        onRetract: () => {
          if (!isWithheld()) this.#listener.onRetract();
        },
      });
    });
  }

  /** A `-start` part opens a new block even if its `id` was used before. */
  #getTextBlock(part: { type: string; id?: string }): TextPart {
    const type = part.type.startsWith('text') ? 'text' : 'reasoning';
    const key = `${type} ${part.id}`;
    const openBlock = this.#openBlocks.get(key);
    if (openBlock && !part.type.endsWith('-start')) return openBlock;
    const block: TextPart = { type, text: '' };
    this.#openBlocks.set(key, block);
    this.#reply.parts.push(block);
    return block;
  }
}
