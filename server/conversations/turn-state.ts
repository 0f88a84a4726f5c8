// A turn is the sequence of model requests that answers one visitor message. Its state is stored with the
// conversation, so that any server can continue it. Only the transitions in this module change that state.
import type { ToolSet } from './tool-set.ts';

/** The last model request did not fit in the model's context window. */
export interface ContextOverflow {
  /** The length of that request's history, in characters. The next request must have less. */
  historyLength: number;
  /** The request was repeated automatically. That happens once for each message or retry of the visitor. */
  isRetried: boolean;
}

export interface TurnState {
  /** The model has input that it has not replied to. */
  replyPending: boolean;
  /** The number of model requests since the visitor's last message or retry. */
  stepCount: number;
  /** Set while a server has a model request in flight. It is also the ID of the reply's entry. */
  leaseId: string | null;
  /** The visitor pressed Stop during the request in flight. */
  stopRequested: boolean;
  /** The last model request included everything before this sequence number. */
  lastPromptSeq: number;
  /** The first sequence number in the model's history. It seldom advances, so that providers can cache the prompt. */
  historyStartSeq: number;
  /** Until this time, the next model request waits for the page that the visitor is navigating to. */
  pageWaitUntil: number;
  /** The UTC day on which the last model request was rejected by the token budget. */
  overBudgetDay: string | undefined;
  /** Undefined until the first model request. */
  toolSet: ToolSet | undefined;
  /** Cleared by the next reply. */
  overflow: ContextOverflow | undefined;
  /** When the lease expires, or else when the pending reply is due. Null if the conversation is idle. */
  wakeAt: number | null;
}

export const INITIAL_TURN_STATE: Readonly<TurnState> = {
  replyPending: false,
  stepCount: 0,
  leaseId: null,
  stopRequested: false,
  lastPromptSeq: 0,
  historyStartSeq: 0,
  pageWaitUntil: 0,
  overBudgetDay: undefined,
  toolSet: undefined,
  overflow: undefined,
  wakeAt: null,
};

interface SchedulingConditions {
  now: number;
  isVisitorRevoked: boolean;
  /** This server is shutting down, so a pending reply is left for another server or the next start. */
  isDraining: boolean;
}

/** The turn state of one conversation during one transaction. It does no I/O. */
export class Turn {
  #state: Readonly<TurnState>;

  constructor(state: Readonly<TurnState>) {
    this.#state = state;
  }

  get state(): Readonly<TurnState> {
    return this.#state;
  }

  /** Requests a reply to a new visitor message or a retry, and resets the count for the step limit. */
  start(): void {
    const { overflow } = this.#state;
    this.#update({
      replyPending: true,
      stepCount: 0,
      overflow: overflow && { ...overflow, isRetried: false },
    });
  }

  /** Requests the next model step of the current turn, once its tool results are available. */
  requestReply(): void {
    this.#update({ replyPending: true });
  }

  /** Handles Stop: drops the pending reply, and marks a request in flight as stopped. */
  cancelReply(): void {
    this.#update({ replyPending: false, stopRequested: this.#state.leaseId !== null });
  }

  /** Drops the pending reply and the lease, so that the reply to a request in flight is discarded. */
  abort(): void {
    this.#update({ replyPending: false, leaseId: null, stopRequested: false });
  }

  /**
   * Returns true, and clears `replyPending`, if the caller must start a model request now. Otherwise it leaves in
   * `wakeAt` the time at which to try again, or null. Every transaction must end with this transition.
   */
  takePendingReply({ now, isVisitorRevoked, isDraining }: SchedulingConditions): boolean {
    if (this.#state.leaseId !== null) {
      if ((this.#state.wakeAt ?? 0) > now) return false;
      // Nothing of the expired request was recorded, so repeating it repeats no call.
      const { wasStopped } = this.releaseLease();
      if (!wasStopped) this.requestReply();
    }
    const { replyPending, pageWaitUntil } = this.#state;
    const needsReply = replyPending && !isVisitorRevoked;
    if (needsReply && (pageWaitUntil > now || isDraining)) {
      this.#update({ wakeAt: Math.max(now, pageWaitUntil) });
      return false;
    }
    this.#update({ replyPending: false, wakeAt: null });
    return needsReply;
  }

  /** Records the start of a model request whose reply will have the ID `leaseId` and the sequence number `replySeq`. */
  acquireLease({
    leaseId,
    replySeq,
    expiresAt,
  }: {
    leaseId: string;
    replySeq: number;
    expiresAt: number;
  }): void {
    this.#update({
      leaseId,
      lastPromptSeq: replySeq,
      stepCount: this.#state.stepCount + 1,
      overBudgetDay: undefined,
      wakeAt: expiresAt,
    });
  }

  hasLease(leaseId: string): boolean {
    return this.#state.leaseId === leaseId;
  }

  /** Renews the lease or, with the current time, expires it for a retry. Does nothing if `leaseId` was lost. */
  setLeaseExpiry(leaseId: string, expiresAt: number): void {
    if (this.hasLease(leaseId)) this.#update({ wakeAt: expiresAt });
  }

  /** Expires the lease, so that the request is made again without counting against the step limit. */
  repeatStep(): void {
    this.#update({ wakeAt: 0, stepCount: Math.max(0, this.#state.stepCount - 1) });
  }

  /**
   * Records that a history of `historyLength` characters was too long for the model. Returns true, and requests the
   * reply again, unless the request was already such a repeat.
   */
  recordOverflow(historyLength: number): boolean {
    const shouldRetry = !this.#state.overflow?.isRetried;
    this.#update({ overflow: { historyLength, isRetried: true } });
    if (shouldRetry) this.#update({ replyPending: true, stepCount: Math.max(0, this.#state.stepCount - 1) });
    return shouldRetry;
  }

  clearOverflow(): void {
    this.#update({ overflow: undefined });
  }

  /** Records the end of the model request, and returns whether the visitor pressed Stop during it. */
  releaseLease(): { wasStopped: boolean } {
    const wasStopped = this.#state.stopRequested;
    this.#update({ leaseId: null, stopRequested: false });
    return { wasStopped };
  }

  /** Delays the next model request until `endPageWait`, or until the time `deadline`. */
  waitForPage(deadline: number): void {
    this.#update({ pageWaitUntil: deadline });
  }

  endPageWait(): void {
    this.#update({ pageWaitUntil: 0 });
  }

  setHistoryStart(seq: number): void {
    this.#update({ historyStartSeq: seq });
  }

  setToolSet(toolSet: ToolSet): void {
    this.#update({ toolSet });
  }

  /** Records that the token budget rejected a model request on `utcDay`. The next lease clears it. */
  markOverBudget(utcDay: string): void {
    this.#update({ overBudgetDay: utcDay });
  }

  #update(changes: Partial<TurnState>): void {
    this.#state = { ...this.#state, ...changes };
  }
}
