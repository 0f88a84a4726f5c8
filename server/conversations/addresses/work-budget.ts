/** Limits the work of the address checks for one model reply. It counts processed bytes, as the pacer does. */
export class WorkBudget {
  readonly #maxBytes: number;
  #spentBytes = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  get spentBytes(): number {
    return this.#spentBytes;
  }

  /** Returns false, and spends nothing, if the work does not fit. */
  trySpend(byteCount: number): boolean {
    if (this.#spentBytes + byteCount > this.#maxBytes) return false;
    this.#spentBytes += byteCount;
    return true;
  }
}

/** The cost of parsing `text` for addresses, relative to parsing JSON. */
export const getParseCost = (text: string): number => 200 + 30 * text.length;

/** The cost of a substring search in `text`. */
export const getScanCost = (text: string): number => 10 + text.length / 25;
