import { LRUCache } from 'lru-cache';
import type { Requester } from '../../../platform/limits/requesters.ts';

const MAX_VOTERS = 15;
const MIN_VOTES = 2;

/**
 * Learns whether a model's chat template opens the `<think>` block. A visitor can make any model write a lone closing
 * tag, so each recent requester has one vote, and a vote alone applies only to its own requester.
 */
export class TemplateDetector {
  readonly #votes = new LRUCache<Requester, boolean>({ max: MAX_VOTERS });

  /** Whether the next reply to `requester` is expected to start as untagged reasoning. */
  startsInReasoning(requester: Requester): boolean {
    const voteCount = [...this.#votes.values()].filter(Boolean).length;
    return !!this.#votes.peek(requester) || (voteCount >= MIN_VOTES && 2 * voteCount > this.#votes.size);
  }

  recordReply(requester: Requester, isOpenedByTemplate: boolean): void {
    this.#votes.set(requester, isOpenedByTemplate);
  }
}
