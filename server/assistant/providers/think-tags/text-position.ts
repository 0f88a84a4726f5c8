const MIN_FENCE_LENGTH = 3;
const CODE_INDENT_WIDTH = 4;

/** Tracks where the end of a growing Markdown text is: in code or in prose, and after which character. */
export class TextPosition {
  /** The last character, or '' for an empty text. */
  lastCharacter = '';
  /** The last character other than whitespace, or '' for a blank text. */
  lastVisibleCharacter = '';
  /** Whether the current line has only whitespace. */
  isAtLineStart = true;
  #indentWidth = 0;
  /** The run of backticks or tildes at the end of the text. */
  #delimiterRun = '';
  /** The run that opened the current code span or fence, or ''. */
  #openDelimiter = '';

  get isInCode(): boolean {
    return !!this.#getOpenDelimiter() || (this.isAtLineStart && this.#indentWidth >= CODE_INDENT_WIDTH);
  }

  advance(text: string): void {
    for (const character of text) {
      if (character !== this.#delimiterRun[0]) {
        this.#openDelimiter = this.#getOpenDelimiter();
        this.#delimiterRun = '';
      }
      if (character === '`' || character === '~') this.#delimiterRun += character;
      this.#advanceLine(character);
      this.lastCharacter = character;
    }
  }

  #advanceLine(character: string): void {
    if (character === '\n') {
      this.isAtLineStart = true;
      this.#indentWidth = 0;
      // An unpaired backtick must not turn the rest of the text into code.
      if (this.#openDelimiter.length < MIN_FENCE_LENGTH) this.#openDelimiter = '';
    } else if (character.trim()) {
      this.isAtLineStart = false;
      this.lastVisibleCharacter = character;
    } else {
      this.#indentWidth += character === '\t' ? CODE_INDENT_WIDTH : 1;
    }
  }

  /** The open delimiter if the current run ended here. */
  #getOpenDelimiter(): string {
    const run = this.#delimiterRun;
    const open = this.#openDelimiter;
    if (!open) return run.length >= MIN_FENCE_LENGTH || run.startsWith('`') ? run : '';
    const isClosed = open.length >= MIN_FENCE_LENGTH ? run.startsWith(open) : run === open;
    return isClosed ? '' : open;
  }
}
