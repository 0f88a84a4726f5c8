// Receives change notifications from the server. A browser opens only six connections to a host, so the tabs share one
// stream: the tab that was last opened or focused is the leader, and broadcasts each event to the others.
import { signal } from '@preact/signals';
import { LIVE_TOPICS, type LiveTopic } from '../../protocol/admin/live.ts';
import { createLeaderElection } from '../../protocol/leader-election.ts';

type LiveEvent =
  { type: 'changed'; topics: readonly LiveTopic[] } | { type: 'connected'; connected: boolean };
/** Tabs of two releases can share the channel, so these shapes must not change. */
type TabMessage = LiveEvent | { type: 'claim'; rank: number } | { type: 'vacant' };
type TopicListener = (changedTopics: readonly LiveTopic[]) => void;

const RECONNECT_DELAY_MS = 2_000;
const listeners = new Set<TopicListener>();

export const isConnected = signal(true);

/** Calls `onChange` when one of `topics` changes. Returns a function that unsubscribes. */
export function subscribeToTopics(topics: readonly LiveTopic[], onChange: () => void): () => void {
  const notifyIfSubscribed: TopicListener = (changedTopics) => {
    if (topics.some((topic) => changedTopics.includes(topic))) onChange();
  };
  listeners.add(notifyIfSubscribed);
  return () => {
    listeners.delete(notifyIfSubscribed);
  };
}

/** Notifies this tab's subscribers. Call it after a write, so that the page does not wait for the stream. */
export function invalidateTopics(...topics: LiveTopic[]): void {
  for (const listener of listeners) listener(topics);
}

function applyEvent(event: LiveEvent): void {
  if (event.type === 'changed') invalidateTopics(...event.topics);
  else isConnected.value = event.connected;
}

/** Makes this tab the leader, and again whenever it gets the focus. Returns a function that stops the updates. */
export function startLiveUpdates(): () => void {
  const channel = new BroadcastChannel('syncanix-console');
  const lifetime = new AbortController();
  const broadcastMessage = (message: TabMessage) => channel.postMessage(message);
  const election = createLeaderElection({
    sendClaim: (rank) => broadcastMessage({ type: 'claim', rank }),
    sendResignation: () => broadcastMessage({ type: 'vacant' }),
  });
  let stream: EventSource | undefined;
  let reconnectTimer: number | undefined;

  function publishEvent(event: LiveEvent): void {
    applyEvent(event);
    broadcastMessage(event);
  }

  function openStream(isRetry = false): void {
    stream = new EventSource('/api/events');
    stream.onmessage = ({ data }) => publishEvent({ type: 'changed', topics: [JSON.parse(data).topic] });
    stream.onopen = () => {
      isRetry = false;
      publishEvent({ type: 'connected', connected: true });
      // Events are not replayed, so any topic may have changed while no stream was open.
      publishEvent({ type: 'changed', topics: LIVE_TOPICS });
    };
    // The server closes each stream after its maximum age, so only a second consecutive error is an outage.
    stream.onerror = () => {
      stream?.close();
      if (isRetry) {
        publishEvent({ type: 'connected', connected: false });
        // Reloads the session, whose end may be the cause.
        publishEvent({ type: 'changed', topics: ['team'] });
      }
      reconnectTimer = window.setTimeout(() => openStream(true), isRetry ? RECONNECT_DELAY_MS : 0);
    };
  }

  function closeStream(): void {
    clearTimeout(reconnectTimer);
    stream?.close();
  }

  function claimLeadership(): void {
    if (election.isLeader()) return;
    election.claim();
    openStream();
  }

  function releaseLeadership(): void {
    election.resign();
    closeStream();
  }

  channel.onmessage = ({ data: message }: MessageEvent<TabMessage>) => {
    if (message.type === 'vacant') claimLeadership();
    else if (message.type !== 'claim') applyEvent(message);
    else if (election.receiveClaim(message.rank)) closeStream();
  };
  addEventListener('focus', claimLeadership, { signal: lifetime.signal });
  addEventListener('pageshow', claimLeadership, { signal: lifetime.signal });
  addEventListener('pagehide', releaseLeadership, { signal: lifetime.signal });
  claimLeadership();

  return () => {
    lifetime.abort();
    releaseLeadership();
    channel.close();
  };
}
