// The composition root: it creates one visitor's models, and gives each what it needs.
// A promise that is discarded here can't reject, because the client and the chunk loader return their failures.
import { batch, computed, signal } from '@preact/signals';
import { reportPageChanges } from '../abilities/page-reporter.ts';
import { createRegistry } from '../abilities/registry.ts';
import { createScopedEffect } from '../platform/effects.ts';
import { waitForPageLoad, withTimeout } from '../platform/timeouts.ts';
import { createComposer, joinTexts } from '../state/composer.ts';
import { createFailureNotice } from '../state/failure-notice.ts';
import type { ScopeHost } from '../state/scope-host.ts';
import { createServerClient } from '../state/server-client.ts';
import type { Session } from '../state/session.ts';
import { emitItemEvent, isTurnActive, selectChangedItems } from '../state/site-events.ts';
import { writeResumeMode } from '../state/storage.ts';
import { trackStreamDemand } from '../state/stream-demand.ts';
import { createTranscript } from '../state/transcript.ts';
import { createTurnTracker } from '../state/turn-tracker.ts';
import { USER_SWITCHED } from '../state/visitor-binding.ts';
import { mountUi } from '../ui/mount.tsx';
import type { ChatController } from './chat-controller.ts';
import { createChatModel } from './chat-model.ts';
import { CHUNK_LOAD_FAILURE, createChunkLoader } from './chunk-loader.ts';

export interface VisitorScope {
  /** Applies a change of `embed.site`, and sends the messages that the site has queued. */
  applySiteChange(): void;
  /** Resolves the visitor again. */
  identify(): void;
  /** Does so only if the last resolution waited for the page to declare its user. */
  identifyIfPending(): void;
  /** Whether `dispose` would interrupt a command or a call, or withdraw an offer of Undo. */
  isBusy(): boolean;
  /** The text that supersedes the stored draft, or undefined if that was never loaded. */
  getDraft(): string | undefined;
  /** Returns what the next scope of this tab needs, if it has the same visitor. */
  dispose(): Session;
}

/** Maximum time for a new page's scripts to register their abilities, before the page is reported to the server. */
const REGISTRATION_TIMEOUT_MS = 1_500;

/**
 * Creates all state, the UI and the worker for one visitor, until the visitor changes or the page is hidden or
 * unmounted. Nothing is cleared field by field: the scope is disposed of whole, and another is created.
 */
export function createVisitorScope(host: ScopeHost, session: Session): VisitorScope {
  const { embed } = host;
  const lifetime = new AbortController();
  const lifetimeSignal = lifetime.signal;

  const registry = createRegistry(embed);
  const transcript = createTranscript();
  const client = createServerClient({
    host,
    session,
    onFirstBind(visitor, storedDraft) {
      composer.restoreDraft(joinTexts(session.handoverDraft ?? storedDraft, session.draft), storedDraft);
      delete session.handoverDraft;
      delete session.draft;
      showConversation(transcript.conversation.value || visitor.conversation);
    },
    onUpdate(update) {
      if (update.conversation !== transcript.conversation.value) return;
      const { items = [] } = update;
      const changedItems = selectChangedItems(
        items,
        transcript,
        composer.pendingMessages.value,
        session.openCallStates,
      );
      const wasTurnActive = isTurnActive(transcript);
      transcript.applyUpdate(update);
      for (const item of changedItems) emitItemEvent(item, embed.emit);
      // A command can start and end within one update.
      if ((wasTurnActive || changedItems.length) && !isTurnActive(transcript)) embed.emit('idle', undefined);
    },
    lifetimeSignal,
  });
  const notice = createFailureNotice(client.problem, lifetimeSignal);
  const composer = createComposer({
    transcript,
    async deliverMessage({ id, text }, wasQueued) {
      const { error } = await turn.sendCommand('send', (conversation) => ({
        conversation,
        id,
        text,
        page: registry.getPage(),
      }));
      // The user who is signed in now pressed Send, so the message goes to their own conversation.
      if (error === USER_SWITCHED && !wasQueued) host.send(text);
      return error;
    },
    saveDraft: (text) => void client.callWorker('saveDraft', text),
    showFailure: notice.show,
  });
  const turn = createTurnTracker({ client, composer, notice, session, transcript, lifetimeSignal });
  const loadChunk = createChunkLoader({ notice, transcript, onLoadError: host.upgrade, lifetimeSignal });

  const controller = signal<ChatController>();
  const isPageLoaded = signal(false);
  const isEngaged = computed(
    () => turn.isOwnTurn.value || turn.hasOwnCalls.value || !!controller.value?.hasActiveCalls.value,
  );
  const isDisplayed = computed(() => registry.site.value.open || !!embed.options.debug);
  const demand = trackStreamDemand({ client, transcript, isEngaged, isDisplayed, lifetimeSignal });
  reportPageChanges(
    { client, registry, transcript, lifetimeSignal },
    () => isPageLoaded.value && demand.value !== 'none',
  );

  function showConversation(conversation: string): void {
    if (session.visitor) session.visitor.conversation = conversation;
    notice.clear();
    transcript.reset(conversation);
  }

  function loadController(): Promise<ChatController | undefined> {
    return loadChunk(import('./chat-controller.ts'), ({ createChatController }) => {
      controller.value ??= createChatController({
        client,
        notice,
        registry,
        session,
        transcript,
        turn,
        isPageLoaded,
        openPanel: () => embed.setOpen(true),
        lifetimeSignal,
      });
      return controller.value;
    });
  }

  /** The text that is not in IndexedDB, because a worker stores nothing until it has bound to the visitor. */
  function getUnstoredDraft(): string {
    return client.bindCount.value ? '' : joinTexts(session.draft, composer.getUnsentText());
  }

  // The stored draft is displayed only once the server has accepted the visitor.
  createScopedEffect(lifetimeSignal, () => {
    if (client.setup.value) composer.revealDraft();
  });

  createScopedEffect(lifetimeSignal, () => {
    // Only a running widget deletes this tab's stored edits and draft when the visitor signs out in another tab.
    const hasInput = getUnstoredDraft() || Object.values(session.edits ?? {}).some(Boolean);
    const runsInBackground = isEngaged.value || hasInput || client.setup.value?.assistant.webMcp;
    if (registry.site.value.open) writeResumeMode('open');
    else writeResumeMode(runsInBackground ? 'closed' : undefined);
  });

  // Fetched when a turn starts, so that the gate is loaded before the turn's first call arrives.
  createScopedEffect(lifetimeSignal, () => {
    if (controller.value || notice.commandFailure.value?.failure === CHUNK_LOAD_FAILURE) return;
    const hasCalls = transcript.openCalls.value.length || client.setup.value?.mcpCalls?.length;
    if (isEngaged.value || hasCalls || Object.keys(session.claims).length) void loadController();
  });

  createScopedEffect(lifetimeSignal, () => {
    const failure = notice.problem.value;
    // Outside the effect, because a listener may call back into the widget.
    if (failure) queueMicrotask(() => embed.emit('error', { ...failure }));
  });

  // The worker's file is missing if the server was upgraded.
  createScopedEffect(lifetimeSignal, () => {
    if (client.problem.value?.code === 'worker_failed') host.upgrade();
  });

  const webMcpImport =
    'modelContext' in document &&
    loadChunk(import('../abilities/web-mcp/web-mcp.ts'), ({ connectWebMcp }) =>
      connectWebMcp({ client, registry, transcript, turn, lifetimeSignal }),
    );
  const registrations = Promise.all([waitForPageLoad(lifetimeSignal), webMcpImport]);
  void withTimeout(REGISTRATION_TIMEOUT_MS, lifetimeSignal, registrations).then(() => {
    isPageLoaded.value = true;
  });

  if (embed.options.debug) {
    void loadChunk(import('../debug/panel.tsx'), ({ mountDebugPanel }) =>
      mountDebugPanel(embed.root, { client, registry, transcript, turn, lifetimeSignal }),
    );
  }

  const chat = createChatModel({
    host,
    client,
    composer,
    notice,
    registry,
    session,
    transcript,
    controller,
    loadController,
    showConversation,
  });
  const unmountUi = mountUi(embed.root, chat);
  void client.connect();

  return {
    applySiteChange() {
      batch(() => {
        registry.refresh();
        for (const text of embed.site.unsent.splice(0)) composer.send(text);
      });
    },
    identify: client.identify,
    identifyIfPending: client.identifyIfPending,
    isBusy: () => turn.pendingCommandCount.value > 0 || !!controller.value?.isBusy(),
    getDraft: () => (client.bindCount.value ? composer.getUnsentText() : session.handoverDraft),
    dispose() {
      lifetime.abort();
      unmountUi();
      const openCallStates = Object.fromEntries(
        transcript.openCalls.value.map(({ id, state }) => [id, state]),
      );
      const edits = Object.entries(session.edits ?? {}).filter(
        ([id]) =>
          !transcript.isSynced.value ||
          id === transcript.conversation.value ||
          id in openCallStates ||
          transcript.getItem(id)?.type === 'offer',
      );
      // A deep copy, because this scope's pending callbacks still refer to `session`.
      return structuredClone({
        ...session,
        openCallStates,
        edits: Object.fromEntries(edits),
        isOwnTurn: turn.isOwnTurn.value,
        // Without a visitor, the next page could not tell whose text it is.
        draft: session.visitor && getUnstoredDraft(),
      });
    },
  };
}
