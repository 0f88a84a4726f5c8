// Of the tabs that only display the chat, the leader holds the event stream and tells the others when to fetch.
import { createLeaderElection } from '../../../protocol/leader-election.ts';
import { onAbort } from '../../platform/timeouts.ts';
import type { Delta } from './reply-buffer.ts';

/** A tab that closes, navigates or crashes loses its worker before it can resign, so the leader sends heartbeats. */
const HEARTBEAT_INTERVAL_MS = 1_000;
const LEADER_TIMEOUT_MS = 3_000;

/** A new revision or reply delta, from a tab that holds the stream of `conversation`. */
export interface SharedUpdate {
  conversation: string;
  rev?: number;
  delta?: Delta;
}

/** Tabs of different releases share the channel, so these keys must not change. */
type TabMessage = { lead: number } | { resigned: true } | { news: SharedUpdate } | { visitorKey: string };

export interface TabListeners {
  /** Another tab claimed leadership, or with `isVacant`, the leader resigned or timed out. */
  onLeaderChange(isVacant: boolean): void;
  onUpdate(update: SharedUpdate): void;
  /** Another tab found or stored the visitor that has `visitorKey`. */
  onVisitorAnnounced(visitorKey: string): void;
}

export interface TabGroup {
  isLeader(): boolean;
  claimLeadership(): void;
  resignLeadership(): void;
  shareUpdate(update: SharedUpdate): void;
  announceVisitor(visitorKey: string): void;
}

/** Joins the tabs of this origin that use `server`, until `lifetimeSignal` aborts. */
export function joinTabGroup(server: string, listeners: TabListeners, lifetimeSignal: AbortSignal): TabGroup {
  const channel = new BroadcastChannel(`syncanix ${server}`);
  const election = createLeaderElection({
    sendClaim: (rank) => postMessage({ lead: rank }),
    sendResignation: () => postMessage({ resigned: true }),
  });
  /** The leader's next heartbeat, or a follower's timeout for it. */
  let timer: ReturnType<typeof setTimeout> | undefined;

  function postMessage(message: TabMessage) {
    if (!lifetimeSignal.aborted) channel.postMessage(message);
  }

  function restartTimer(callback: () => void, delayMs: number) {
    clearTimeout(timer);
    if (!lifetimeSignal.aborted) timer = setTimeout(callback, delayMs);
  }

  function sendHeartbeat() {
    if (!election.isLeader()) return;
    election.repeatClaim();
    restartTimer(sendHeartbeat, HEARTBEAT_INTERVAL_MS);
  }

  channel.onmessage = ({ data }: MessageEvent<TabMessage>) => {
    if ('news' in data) return listeners.onUpdate(data.news);
    if ('visitorKey' in data) return listeners.onVisitorAnnounced(data.visitorKey);
    if ('lead' in data && election.receiveClaim(data.lead))
      restartTimer(() => listeners.onLeaderChange(true), LEADER_TIMEOUT_MS);
    listeners.onLeaderChange('resigned' in data);
  };
  onAbort(lifetimeSignal, () => {
    clearTimeout(timer);
    channel.close();
  });

  return {
    isLeader: election.isLeader,
    claimLeadership() {
      election.claim();
      restartTimer(sendHeartbeat, HEARTBEAT_INTERVAL_MS);
    },
    resignLeadership: election.resign,
    shareUpdate: (update) => postMessage({ news: update }),
    announceVisitor: (visitorKey) => postMessage({ visitorKey }),
  };
}
