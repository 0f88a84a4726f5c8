// Notifications between the modules of a server, and between the servers on one database. Messages are serialized
// as JSON, and servers of two versions can exchange them, so topics and keys must not be renamed.
import type { LiveTopic } from '../../protocol/admin/live.ts';
import type { Item } from '../../protocol/wire/events.ts';
import { bindRequestId } from './request-context.ts';

/** One revision of a conversation, as the `sync` event carries it. */
export interface ConversationUpdate {
  rev: number;
  busy: boolean;
  items: Item[];
}

/**
 * An event is only a hint: the database is the source of truth, so a lost event loses no data. Every subscriber
 * also receives `changed` after events may have been missed.
 */
export type PubSubEvent =
  /** `conversationUpdate` saves a subscriber from reading the revision. It is delivered only in this process. */
  | { type: 'changed'; conversationUpdate?: ConversationUpdate }
  | { type: 'delta'; id: string; seq: number; offset: number; text: string }
  /** Asks the server that is generating a reply to publish its text again, for a stream that subscribed late. */
  | { type: 'resend' }
  | { type: 'stop' };

export type Topic = LiveTopic | `${'conversation' | 'visitor'}:${string}`;
export type PubSubMessage = [Topic, PubSubEvent];
type Subscriber = (event: PubSubEvent) => void;

export interface PubSub {
  /** Delivers `event` to the subscribers of `topic` on all servers. The default is `CHANGED`. */
  publish(topic: Topic, event?: PubSubEvent): void;
  /** Returns the function that unsubscribes. */
  subscribe(topic: Topic, subscriber: Subscriber): () => void;
  /** Delivers `CHANGED` to every subscriber in this process. */
  notifyAllSubscribers(): void;
}

/** The subscribers in this process. */
export interface SubscriberRegistry {
  subscribe: PubSub['subscribe'];
  deliver(message: PubSubMessage): void;
  notifyAll(): void;
}

export const CHANGED: PubSubEvent = { type: 'changed' };

export function createSubscriberRegistry(): SubscriberRegistry {
  const subscribersByTopic = new Map<Topic, Set<Subscriber>>();

  function deliverMessage([topic, event]: PubSubMessage): void {
    for (const subscriber of subscribersByTopic.get(topic) ?? []) subscriber(event);
  }

  return {
    deliver: deliverMessage,

    notifyAll() {
      for (const topic of subscribersByTopic.keys()) deliverMessage([topic, CHANGED]);
    },

    subscribe(topic, subscriber) {
      // A subscriber's log lines belong to the request that subscribed, not to the one that published.
      const boundSubscriber = bindRequestId(subscriber);
      const subscribers = subscribersByTopic.getOrInsertComputed(topic, () => new Set());
      subscribers.add(boundSubscriber);
      return () => {
        if (subscribers.delete(boundSubscriber) && !subscribers.size) subscribersByTopic.delete(topic);
      };
    },
  };
}
