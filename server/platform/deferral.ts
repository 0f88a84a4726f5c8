/**
 * Thrown inside a conversation's transaction, which must not block. The transaction rolls back, and is retried
 * once `wait` has resolved and the pacer admits its requester.
 */
export class TransactionDeferral extends Error {
  readonly wait?: () => Promise<void>;

  constructor(wait?: () => Promise<void>) {
    super('The transaction was deferred.');
    this.wait = wait;
  }
}
