import { expect, test, vi } from 'vitest';
import { CHANGED, createSubscriberRegistry } from '../../../../server/platform/pubsub.ts';
import { getRequestId, runWithRequestId } from '../../../../server/platform/request-context.ts';

test('a subscriber receives the events of its topic until it unsubscribes', () => {
  const registry = createSubscriberRegistry();
  const subscriber = vi.fn();
  const unsubscribe = registry.subscribe('conversation:a', subscriber);
  registry.deliver(['conversation:a', { type: 'stop' }]);
  registry.deliver(['conversation:b', CHANGED]);
  unsubscribe();
  registry.deliver(['conversation:a', CHANGED]);
  expect(subscriber.mock.calls).toEqual([[{ type: 'stop' }]]);
});

test('unsubscribing twice does not remove a later subscriber of the topic', () => {
  const registry = createSubscriberRegistry();
  const unsubscribe = registry.subscribe('team', () => {});
  unsubscribe();
  const subscriber = vi.fn();
  registry.subscribe('team', subscriber);
  unsubscribe();
  registry.notifyAll();
  expect(subscriber.mock.calls).toEqual([[CHANGED]]);
});

test('a subscriber runs with the request id of its subscription, not that of the publisher', () => {
  const registry = createSubscriberRegistry();
  const requestIds: (string | undefined)[] = [];
  const recordRequestId = () => requestIds.push(getRequestId());
  runWithRequestId('stream', () => registry.subscribe('team', recordRequestId));
  registry.subscribe('team', recordRequestId);
  runWithRequestId('publisher', () => registry.deliver(['team', CHANGED]));
  expect(requestIds).toEqual(['stream', undefined]);
});
