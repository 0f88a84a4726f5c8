// Open models write their reasoning between <think> tags, and a server without a reasoning parser sends it as content.
// If the chat template wrote the opening tag, the content has only the closing one.
import { TextPosition } from './text-position.ts';

const OPENING_TAG = '<think>';
const CLOSING_TAG = '</think>';
const OPENING_QUOTE = /["'“‘«([*_]/;
const CLOSING_QUOTE = /["'”’»)\]*_]/;
const SENTENCE_END = /[.!?。！？]/;
const REASONING_START = /[\p{L}\p{N}\r\n]/u;

export interface AnswerListener {
  /** Called with each addition to the answer. */
  onText(text: string): void;
  /** Called when a closing tag shows that all the text so far was reasoning. */
  onRetract(): void;
}

/** Splits streamed content into the answer and the reasoning. The result does not depend on the delta boundaries. */
export class ThinkTagParser {
  answer = '';
  reasoning = '';
  /** How the first reasoning block began, once it has ended. */
  openedBy: 'model' | 'template' | undefined;
  readonly #listener: AnswerListener;
  #position = new TextPosition();
  /** The input that can't be classified until more arrives. */
  #pending = '';
  /** The open reasoning block. One that starts in mid-sentence `isAmbiguous`, and counts only if it is closed. */
  #block: { text: string; isAmbiguous: boolean } | undefined;
  #hasMentionedTag = false;
  #isSkippingWhitespace = false;

  constructor(listener: AnswerListener) {
    this.#listener = listener;
  }

  write(delta: string): void {
    this.#pending += delta;
    this.#parsePending(false);
  }

  end(): void {
    this.#parsePending(true);
    if (!this.#block) return;
    const text = this.#block.text + this.#pending;
    if (this.#block.isAmbiguous) this.#appendAnswer(OPENING_TAG + text);
    else this.reasoning += text;
  }

  #parsePending(isFinal: boolean): void {
    let canContinue = true;
    while (canContinue && this.#pending)
      canContinue = this.#block ? this.#parseBlock(this.#block) : this.#parseAnswer(isFinal);
  }

  #takePending(length: number): string {
    const text = this.#pending.slice(0, length);
    this.#pending = this.#pending.slice(length);
    return text;
  }

  /** Returns false if it needs more input. */
  #parseBlock(block: { text: string }): boolean {
    const tagIndex = this.#pending.indexOf(CLOSING_TAG);
    if (tagIndex < 0) {
      block.text += this.#takePending(Math.max(0, this.#pending.length - CLOSING_TAG.length));
      return false;
    }
    this.reasoning += block.text + this.#takePending(tagIndex);
    this.#block = undefined;
    this.#closeBlock('model');
    return true;
  }

  /** Returns false if it needs more input. */
  #parseAnswer(isFinal: boolean): boolean {
    const tagIndex = this.#pending.indexOf('<');
    this.#appendAnswer(this.#takePending(tagIndex < 0 ? Infinity : tagIndex));
    const pending = this.#pending;
    // Classifying a tag takes the character after it.
    if (!pending || (!isFinal && (OPENING_TAG.startsWith(pending) || CLOSING_TAG.startsWith(pending))))
      return false;
    if (pending.startsWith(OPENING_TAG)) this.#handleOpeningTag(pending.charAt(OPENING_TAG.length));
    else if (pending.startsWith(CLOSING_TAG)) this.#handleClosingTag(pending.charAt(CLOSING_TAG.length));
    else this.#appendAnswer(this.#takePending(1));
    return true;
  }

  #handleOpeningTag(nextCharacter: string): void {
    const { isInCode, isAtLineStart, lastCharacter, lastVisibleCharacter } = this.#position;
    const tag = this.#takePending(OPENING_TAG.length);
    if (!lastVisibleCharacter) {
      this.#clearAnswer();
      this.#block = { text: '', isAmbiguous: false };
    } else if (!isInCode && !OPENING_QUOTE.test(lastCharacter) && REASONING_START.test(nextCharacter)) {
      this.#block = { text: '', isAmbiguous: !isAtLineStart && lastCharacter === ' ' };
    } else {
      this.#hasMentionedTag = true;
      this.#appendAnswer(tag);
    }
  }

  #handleClosingTag(nextCharacter: string): void {
    if (this.#isClosingTagMention(nextCharacter)) {
      this.#appendAnswer(this.#takePending(CLOSING_TAG.length));
      return;
    }
    if (!this.openedBy) {
      this.reasoning += this.answer;
      this.#clearAnswer();
      this.#listener.onRetract();
    }
    this.#closeBlock('template');
  }

  #isClosingTagMention(nextCharacter: string): boolean {
    const { isInCode, isAtLineStart, lastCharacter, lastVisibleCharacter } = this.#position;
    if (isInCode || this.#hasMentionedTag) return true;
    if (OPENING_QUOTE.test(lastCharacter) && CLOSING_QUOTE.test(nextCharacter)) return true;
    const isInSentence = lastCharacter === ' ' && !isAtLineStart && !SENTENCE_END.test(lastVisibleCharacter);
    return isInSentence && nextCharacter !== '\n';
  }

  #closeBlock(openedBy: 'model' | 'template'): void {
    this.#takePending(CLOSING_TAG.length);
    this.openedBy ??= openedBy;
    this.#isSkippingWhitespace = !this.#position.lastCharacter.trim();
  }

  #clearAnswer(): void {
    this.answer = '';
    this.#position = new TextPosition();
  }

  #appendAnswer(text: string): void {
    const addition = this.#isSkippingWhitespace ? text.trimStart() : text;
    if (!addition) return;
    this.#isSkippingWhitespace = false;
    this.answer += addition;
    this.#position.advance(addition);
    this.#listener.onText(addition);
  }
}
