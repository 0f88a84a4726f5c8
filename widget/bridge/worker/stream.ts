import type { ServerEvent } from '../../../protocol/wire/events.ts';
import type { ParseProblem } from '../../../protocol/wire/parse.ts';
import { onAbort } from '../../platform/timeouts.ts';
import type { PageRpc, StreamDemand } from '../contract.ts';
import { readEventStream } from './connection.ts';
import { isTransientError, UNREADABLE } from './failures.ts';
import { createReplyBuffer } from './reply-buffer.ts';
import { joinTabGroup } from './tabs.ts';
import type { Transport } from './transport.ts';
import type { UpgradeMonitor } from './upgrade-monitor.ts';
import type { VisitorStore } from './visitors.ts';

/** While polls return nothing new, their delay doubles this many times, to about 2 s. */
const MAX_EMPTY_POLL_COUNT = 3;
/** A stream that ends sooner counts as a failure, so that reconnecting never becomes a busy loop. */
const MIN_STABLE_DURATION_MS = 1_000;
const NO_REVISION = -1;

export interface StreamDependencies {
  server: string;
  transport: Transport;
  visitors: Pick<VisitorStore, 'getToken' | 'isCurrent'>;
  upgradeMonitor: UpgradeMonitor;
  page: Pick<PageRpc, 'onSetup' | 'onUpdate' | 'identify'>;
}

/** Keeps the page in sync with one conversation, and is connected only while that requires it. */
export interface ConversationStream {
  watch(conversation: string, demand: StreamDemand): void;
  /** Reconnects, so that the server checks the visitor's credentials again. */
  restart(): void;
  /** Claims tab leadership, and reconnects at once if the last connection failed. */
  wake(): void;
  /** Tells the other tabs which visitor is stored. */
  announceVisitor(visitorKey: string): void;
}

export function createConversationStream(
  { server, transport, visitors, upgradeMonitor, page }: StreamDependencies,
  lifetimeSignal: AbortSignal,
): ConversationStream {
  let conversation = '';
  let demand: StreamDemand = 'none';
  let syncedRevision = NO_REVISION;
  /** The highest revision that this tab or another has seen. */
  let latestRevision = 0;
  /** Whether a setup event has arrived since the last error or change of credentials. */
  let isAccepted = false;
  let isReplyInProgress = false;
  let isPolling = false;
  let connectionController: AbortController | undefined;

  const shouldHoldStream = () => demand === 'engaged' || (demand === 'idle' && tabGroup.isLeader());

  const replyBuffer = createReplyBuffer((delta) => {
    page.onUpdate({ conversation, reply: delta });
    if (shouldHoldStream()) tabGroup.shareUpdate({ conversation, delta });
  });

  const tabGroup = joinTabGroup(
    server,
    {
      onLeaderChange(isVacant) {
        if (isVacant && demand !== 'none') tabGroup.claimLeadership();
        updateConnection();
      },
      onUpdate(update) {
        if (update.conversation !== conversation || demand !== 'idle' || shouldHoldStream()) return;
        if (update.delta) replyBuffer.add(update.delta);
        latestRevision = Math.max(latestRevision, update.rev ?? 0);
        updateConnection();
      },
      onVisitorAnnounced(visitorKey) {
        // The page reports its own failures, and does not reject.
        if (!visitors.isCurrent(visitorKey)) void page.identify();
      },
    },
    lifetimeSignal,
  );

  function handleEvent(event: ServerEvent) {
    if (event.type === 'delta') return replyBuffer.add(event);
    if (event.type === 'setup') {
      isAccepted = true;
      transport.reportProblem();
      page.onSetup(event);
      upgradeMonitor.checkWidgetFile(event.widgetFile);
    } else {
      const { rev, items, busy, more } = event;
      const isFullSync = more !== undefined;
      isReplyInProgress = busy;
      syncedRevision = rev;
      latestRevision = isFullSync ? rev : Math.max(latestRevision, rev);
      const hasReplyEnded = replyBuffer.applySync(items, busy);
      page.onUpdate({ conversation, items, busy, more, reply: hasReplyEnded ? null : undefined });
      if (shouldHoldStream()) tabGroup.shareUpdate({ conversation, rev });
    }
    updateConnection();
  }

  function handleParseProblems(problems: ParseProblem[], isEventDropped: boolean) {
    upgradeMonitor.checkParseProblems(problems);
    // An unknown item is displayed by the build that replaces this one. An invalid item may never be, so the visitor is
    // told. An invalid event ends the stream, and `maintainConnection` reports that.
    if (!isEventDropped && problems.includes('invalid')) transport.reportProblem(UNREADABLE.error);
  }

  async function maintainConnection(signal: AbortSignal) {
    const listeners = { onEvent: handleEvent, onParseProblems: handleParseProblems };
    let failureCount = 0;
    let emptyPollCount = 0;
    while (!signal.aborted) {
      const token = await visitors.getToken();
      const startedAt = Date.now();
      const subscription = { token, conversation, after: Math.max(syncedRevision, 0), poll: isPolling };
      const { error, isTimedOut } = await readEventStream(transport, subscription, listeners, signal);
      if (signal.aborted) return;
      if (isTimedOut) isPolling = true;
      if (error && error.code !== 'identity_changed' && (failureCount > 0 || !isTransientError(error)))
        transport.reportProblem(error);

      if (Date.now() - startedAt > MIN_STABLE_DURATION_MS && (!error || isAccepted)) failureCount = 0;
      if (error) isAccepted = false;
      // Only the owner can fix this error, so it gets the longest delay. A successful command interrupts it.
      if (error?.code === 'origin_refused') failureCount = Infinity;
      const hasActivity = isReplyInProgress || syncedRevision !== subscription.after;
      emptyPollCount = hasActivity ? 0 : Math.min(emptyPollCount + 1, MAX_EMPTY_POLL_COUNT);

      if (isPolling && !error) {
        failureCount = 0;
        await transport.backOff(emptyPollCount);
      } else {
        await transport.backOff(failureCount, error?.retryAfterMs);
        failureCount++;
      }
    }
  }

  function updateConnection() {
    const isConnectionNeeded = shouldHoldStream() || !isAccepted || syncedRevision < latestRevision;
    if (!conversation || lifetimeSignal.aborted || !isConnectionNeeded) return closeConnection();
    if (connectionController) return;
    connectionController = new AbortController();
    // It runs until `closeConnection`, and failures reach it as values.
    void maintainConnection(connectionController.signal);
  }

  function closeConnection() {
    connectionController?.abort();
    connectionController = undefined;
  }

  function restartConnection() {
    closeConnection();
    isAccepted = false;
    updateConnection();
  }

  onAbort(lifetimeSignal, () => {
    closeConnection();
    replyBuffer.clear();
  });

  return {
    watch(nextConversation, nextDemand) {
      if (nextConversation !== conversation) {
        closeConnection();
        replyBuffer.clear();
        conversation = nextConversation;
        syncedRevision = NO_REVISION;
        latestRevision = 0;
      }
      if (nextDemand === 'none') tabGroup.resignLeadership();
      else if (demand === 'none' || nextDemand === 'engaged') tabGroup.claimLeadership();
      demand = nextDemand;
      updateConnection();
    },
    restart: restartConnection,
    wake() {
      if (demand !== 'none') tabGroup.claimLeadership();
      if (isAccepted) updateConnection();
      else restartConnection();
    },
    announceVisitor: tabGroup.announceVisitor,
  };
}
