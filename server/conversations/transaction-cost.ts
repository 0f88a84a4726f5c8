/** The approximate size of a row's keys and index entries. */
const ROW_OVERHEAD_BYTES = 500;

/** The CPU time and the storage that one transaction uses. Both are charged to the conversation's requester. */
export class TransactionCost {
  #processedBytes = 0;
  #storedBytes = 0;

  /** The bytes parsed or serialized, as a proxy for CPU time. */
  get processedBytes(): number {
    return this.#processedBytes;
  }

  /** The bytes added to the database. */
  get storedBytes(): number {
    return this.#storedBytes;
  }

  addProcessedBytes(byteCount: number): void {
    this.#processedBytes += byteCount;
  }

  addStoredBytes(byteCount: number): void {
    this.#storedBytes += byteCount;
  }

  recordInsert(rowBytes: number): void {
    this.addProcessedBytes(rowBytes);
    this.addStoredBytes(rowBytes + ROW_OVERHEAD_BYTES);
  }

  /** A row that shrinks refunds nothing. */
  recordUpdate(rowBytes: number, previousRowBytes: number): void {
    this.addProcessedBytes(rowBytes);
    this.addStoredBytes(Math.max(0, rowBytes - previousRowBytes));
  }
}
