import type { Context } from 'hono';
import type { Command } from '../../../protocol/wire/commands.ts';
import type { ServerEvent } from '../../../protocol/wire/events.ts';
import type { ModelRegistry } from '../../assistant/providers/models.ts';
import {
  INITIAL_CONVERSATION_STATE,
  parseConversationState,
} from '../../conversations/conversation-state.ts';
import { findOwnConversation, getLoadPoints, loadItems, sumBytes } from '../../conversations/transcript.ts';
import {
  findVisitor,
  isVisitorOwner,
  parseVisitorClaims,
  type Caller,
} from '../../conversations/visitors/visitors.ts';
import { ApiError } from '../../platform/errors.ts';
import type { EventStreams } from '../../platform/http/event-streams.ts';
import type { NodeEnv } from '../../platform/http/requests.ts';
import { getUtcDay } from '../../platform/limits/daily-usage.ts';
import { BYTES_PER_POINT } from '../../platform/limits/pacer.ts';
import type { RateLimits } from '../../platform/limits/rate-limits.ts';
import type { ConversationUpdate } from '../../platform/pubsub.ts';
import { isAllowedOrigin } from '../http/origins.ts';
import { watchMcpCalls, type WidgetConfirmationDependencies } from '../mcp/widget-confirmation.ts';
import { planCatchUp, type CatchUpPlan } from './catch-up.ts';
import { buildSetupEvent } from './setup.ts';
import { getWidgetFile } from './widget-file.ts';

export interface EventStreamDependencies extends WidgetConfirmationDependencies {
  streams: EventStreams;
  models: ModelRegistry;
  rateLimits: RateLimits;
}

const MAX_STREAM_LIFETIME_MS = 30 * 60_000;
/** How long a poll stays open for the text of a reply that another server is generating. */
const POLL_LINGER_MS = 100;

/**
 * Handles the `events` command: streams one conversation to one tab. It sends the rows that changed since the
 * client's revision, so resuming needs no log of events.
 */
export async function openEventStream(
  dependencies: EventStreamDependencies,
  context: Context<NodeEnv>,
  caller: Caller,
  command: Command<'events'>,
): Promise<Response> {
  const { store, catalog, streams, models, rateLimits, background, pacer } = dependencies;
  const { conversation: conversationId, poll: isPoll } = command;
  await findOwnConversation(store, conversationId, caller.visitorId);
  const mcpCalls = await watchMcpCalls(dependencies, caller);

  const origin = context.req.header('origin') ?? '';
  const requester = dependencies.getRequester(caller);
  const address = rateLimits.getClientAddress(context.env.incoming);
  const releaseSlot = rateLimits.acquireStreamSlot(address, caller.visitorId);
  // Heartbeats and the limits on send buffers replace the socket timeout.
  context.env.outgoing.setTimeout(0);
  const tokenLifetimeMs = (caller.identity?.expiresAt ?? Infinity) - Date.now();
  const stream = streams.open(context, Math.min(MAX_STREAM_LIFETIME_MS, tokenLifetimeMs));

  let claims = caller.identity?.claims ?? null;
  let clientRev = command.after;
  let lastSetupJson = '';
  /** Nothing of the conversation is sent until it is known to exist and to be the caller's. */
  let isOwnershipVerified = false;
  let hasSynced = false;
  let isOverBudget = false;
  /** The visitor's row has changed, so the next sync must verify it before sending anything. */
  let isVisitorStale = false;
  let isSyncRunning = false;
  let isSyncRequested = false;

  /** Sends a `setup` event if it differs from the last one. Ends the stream if the origin is no longer allowed. */
  function sendSetup(): void {
    const snapshot = catalog.current;
    if (!isAllowedOrigin(snapshot.settings, origin)) {
      stream.end();
      return;
    }
    const setupJson = JSON.stringify({
      ...buildSetupEvent(snapshot, claims, !!models.getActiveModel(snapshot) && !isOverBudget),
      mcpCalls: mcpCalls.getCalls(),
      widgetFile: getWidgetFile(),
    } satisfies ServerEvent);
    if (setupJson === lastSetupJson) return;
    lastSetupJson = setupJson;
    stream.sendText(setupJson);
  }

  /** Throws if the visitor was revoked, erased or bound to another user. Otherwise adopts its current claims. */
  async function verifyVisitor(): Promise<void> {
    const visitor = await findVisitor(store, caller.visitorId);
    if (visitor ? !isVisitorOwner(visitor, caller) : isOwnershipVerified)
      throw new ApiError(409, 'identity_changed', 'The visitor changed.');
    if (visitor) claims = parseVisitorClaims(visitor);
    sendSetup();
  }

  /** Only the last event carries `latestRev`, so a client that disconnects earlier receives every page again. */
  async function sendPages({ pages, more }: CatchUpPlan, latestRev: number, busy: boolean): Promise<void> {
    const resumeRev = more === undefined ? clientRev : 0;
    for (const [index, rows] of pages.entries()) {
      await stream.getDrain();
      if (stream.isEnded()) return;
      if (rows.length) await pacer.acquire(requester, getLoadPoints(sumBytes(rows)));
      const items = await loadItems(store.db, conversationId, rows);
      if (isVisitorStale) await verifyVisitor();
      stream.send({
        type: 'sync',
        rev: index === pages.length - 1 ? latestRev : resumeRev,
        busy,
        items,
        more: index === 0 ? more : undefined,
      } satisfies ServerEvent);
    }
  }

  async function syncFromDatabase(): Promise<void> {
    const row = await findOwnConversation(store, conversationId, caller.visitorId);
    const isFirstRead = !!row && !isOwnershipVerified;
    if (isVisitorStale || isFirstRead) {
      isVisitorStale = false;
      await verifyVisitor();
    }
    const latestRev = row?.rev ?? 0;
    const { lastSeq, turn } = row ? parseConversationState(row) : INITIAL_CONVERSATION_STATE;
    const isBusy = turn.wakeAt !== null;
    if (isOverBudget !== (turn.overBudgetDay === getUtcDay())) {
      isOverBudget = !isOverBudget;
      sendSetup();
    }
    if (latestRev !== clientRev || !hasSynced) {
      const hasTranscript = clientRev !== 0 || hasSynced;
      const head = { id: conversationId, rev: latestRev, lastSeq };
      await sendPages(
        await planCatchUp(store.db, head, hasTranscript ? clientRev : undefined),
        latestRev,
        isBusy,
      );
    }
    clientRev = latestRev;
    hasSynced = true;
    isOwnershipVerified = !!row;
    if (isFirstRead && isBusy) store.publish(`conversation:${conversationId}`, { type: 'resend' });
    if (isPoll) setTimeout(stream.end, isBusy ? POLL_LINGER_MS : 0);
  }

  /** Runs one sync at a time. Requests during a sync cause one more. */
  function requestSync(): void {
    isSyncRequested = true;
    if (isSyncRunning) return;
    isSyncRunning = true;
    void background.run('events', async () => {
      try {
        while (isSyncRequested && !stream.isEnded()) {
          isSyncRequested = false;
          await syncFromDatabase();
        }
        isSyncRunning = false;
      } catch (error) {
        // The widget reconnects, and gets the error as the reply to that request.
        stream.end();
        if (!(error instanceof ApiError)) throw error;
      }
    });
  }

  /** Sends `update` without reading the database, if it is the next revision and the stream is idle. */
  function trySendUpdate(update: ConversationUpdate | undefined): boolean {
    const isIdle = isOwnershipVerified && !isSyncRunning && !isPoll && !stream.getDrain();
    if (!isIdle || update?.rev !== clientRev + 1) return false;
    clientRev = update.rev;
    const eventJson = JSON.stringify({ type: 'sync', ...update } satisfies ServerEvent);
    pacer.charge(requester, eventJson.length / BYTES_PER_POINT);
    stream.sendText(eventJson);
    return true;
  }

  stream.onEnd(releaseSlot);
  stream.onEnd(catalog.onChange(sendSetup));
  stream.onEnd(mcpCalls.subscribe(sendSetup));
  stream.onEnd(
    store.subscribe(`visitor:${caller.visitorId}`, () => {
      // A user can change their claims with every command, whereas a guest's row changes at most twice.
      if (caller.identity) pacer.charge(requester, 1);
      isVisitorStale = true;
      requestSync();
    }),
  );
  stream.onEnd(
    store.subscribe(`conversation:${conversationId}`, (event) => {
      if (event.type === 'changed' && !trySendUpdate(event.conversationUpdate)) requestSync();
      if (event.type === 'delta' && isOwnershipVerified && !isVisitorStale)
        stream.send(event satisfies ServerEvent);
    }),
  );
  sendSetup();
  requestSync();
  return stream.response;
}
