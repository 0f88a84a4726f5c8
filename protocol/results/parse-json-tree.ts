import { createContainer, isCollection, type JsonContainer, type JsonNode } from './json-tree.ts';

const MAX_DEPTH = 64;
/** For a whole tree. It only bounds the stack. */
const MAX_WHOLE_DEPTH = 1_000;
/** Bounds memory. Past this many nodes, further items of long lists are counted and not kept. */
const SOFT_NODE_LIMIT = 80_000;
/** Past this many, no further node is kept. The margin is for the fields that follow a long list. */
const HARD_NODE_LIMIT = 100_000;
const MIN_LONG_LIST_ITEMS = 100;

const NUMBER_OR_LITERAL = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
/** What the input can end with if it was cut inside a number or a literal. */
const UNFINISHED_SCALAR = /(?:[\d.eE+-]{0,400}|[a-z]{1,4})$/y;

class JsonTreeParser {
  readonly #text: string;
  readonly #isPrefix: boolean;
  readonly #keepsAllNodes: boolean;
  #position = 0;
  #nodeCount = 0;
  /** The input ended inside the value that was read last. */
  #hasEnded = false;

  constructor(text: string, { isPrefix = false, keepsAllNodes = false }) {
    this.#text = text;
    this.#isPrefix = isPrefix;
    this.#keepsAllNodes = keepsAllNodes;
  }

  parseDocument(): JsonNode | undefined {
    try {
      const root = this.#readValue(0, true);
      return this.#hasEnded || !this.#peek() ? root : undefined;
    } catch {
      return undefined;
    }
  }

  /** Skips whitespace, and returns the next character. */
  #peek(): string | undefined {
    for (; ; this.#position++) {
      const character = this.#text[this.#position];
      if (character !== ' ' && character !== '\n' && character !== '\r' && character !== '\t')
        return character;
    }
  }

  /** Throws unless `isAtEnd` and the input is a prefix. */
  #endInput(isAtEnd: boolean): undefined {
    if (!isAtEnd || !this.#isPrefix) throw new SyntaxError(`Invalid JSON at position ${this.#position}.`);
    this.#hasEnded = true;
    return undefined;
  }

  #skipDelimiter(delimiter: string): void {
    const character = this.#peek();
    if (character === delimiter) this.#position++;
    else this.#endInput(!character);
  }

  #readString(): string | undefined {
    const firstCharacter = this.#peek();
    if (firstCharacter !== '"') return this.#endInput(!firstCharacter);
    const start = this.#position;
    let needsValidation = false;
    for (let index = start + 1; index < this.#text.length; index++) {
      const character = this.#text[index]!;
      if (character === '"') {
        this.#position = index + 1;
        const json = this.#text.slice(start, this.#position);
        if (needsValidation) JSON.parse(json);
        return json;
      }
      needsValidation ||= character === '\\' || character < ' ';
      if (character === '\\') index++;
    }
    return this.#endInput(true);
  }

  #readValue(depth: number, isKept: boolean): JsonNode | undefined {
    const character = this.#peek();
    if (isKept) this.#nodeCount++;
    if (character === '"') return this.#readString();
    if (character === '[' || character === '{') return this.#readContainer(character === '{', depth, isKept);
    const start = this.#position;
    UNFINISHED_SCALAR.lastIndex = start;
    if (this.#isPrefix && UNFINISHED_SCALAR.test(this.#text)) return this.#endInput(true);
    NUMBER_OR_LITERAL.lastIndex = start;
    if (!NUMBER_OR_LITERAL.test(this.#text)) return this.#endInput(false);
    this.#position = NUMBER_OR_LITERAL.lastIndex;
    return this.#text.slice(start, this.#position);
  }

  #readContainer(isObject: boolean, depth: number, isKept: boolean): JsonContainer {
    const maxDepth = this.#keepsAllNodes ? MAX_WHOLE_DEPTH : MAX_DEPTH;
    if (depth >= maxDepth) throw new SyntaxError(`JSON is nested more than ${maxDepth} deep.`);
    const keys: string[] | undefined = isObject ? [] : undefined;
    const children: JsonNode[] = [];
    let omittedCount = 0;
    for (this.#position++; this.#peek() !== (isObject ? '}' : ']');) {
      if (children.length + omittedCount) this.#skipDelimiter(',');
      const key = keys && this.#readString();
      if (key) this.#skipDelimiter(':');
      if (this.#hasEnded) break;
      const nodeLimit = children.length < MIN_LONG_LIST_ITEMS ? HARD_NODE_LIMIT : SOFT_NODE_LIMIT;
      const isChildKept = this.#keepsAllNodes || (isKept && this.#nodeCount < nodeLimit);
      const child = this.#readValue(depth + 1, isChildKept);
      // An unfinished item is dropped, unless it is the only one. An unfinished field keeps its whole items.
      if (!child || (this.#hasEnded && children.length && isCollection(createContainer(children, keys))))
        break;
      if (isChildKept) {
        children.push(child);
        keys?.push(key!);
      } else omittedCount++;
      if (this.#hasEnded) break;
    }
    this.#position++;
    return createContainer(children, keys, omittedCount);
  }
}

/**
 * Parses `text` in linear time and bounded memory. Returns undefined unless it is JSON of a bounded depth.
 * @param isPrefix Whether `text` may be only the start of a document, whose whole items are then recovered.
 */
export function parseJsonTree(text: string, isPrefix = false): JsonNode | undefined {
  return new JsonTreeParser(text, { isPrefix }).parseDocument();
}

/** Like `parseJsonTree`, but keeps every node, so the caller must bound the length of `text`. */
export function parseWholeJsonTree(text: string): JsonNode | undefined {
  return new JsonTreeParser(text, { keepsAllNodes: true }).parseDocument();
}
