import { batch, computed, type ReadonlySignal } from '@preact/signals';
import type { Registry } from '../abilities/registry.ts';
import { generateId } from '../platform/ids.ts';
import type { ChatModel } from '../state/chat-model.ts';
import type { Composer } from '../state/composer.ts';
import type { FailureNotice } from '../state/failure-notice.ts';
import type { ScopeHost } from '../state/scope-host.ts';
import type { ServerClient } from '../state/server-client.ts';
import type { Session } from '../state/session.ts';
import type { Transcript } from '../state/transcript.ts';
import type { ChatController } from './chat-controller.ts';
import { CHUNK_LOAD_FAILURE } from './chunk-loader.ts';

interface ChatModelDependencies {
  host: ScopeHost;
  client: ServerClient;
  composer: Composer;
  notice: FailureNotice;
  registry: Registry;
  session: Session;
  transcript: Transcript;
  /** Undefined until its chunk has loaded. */
  controller: ReadonlySignal<ChatController | undefined>;
  /** Resolves to undefined if the chunk can't be loaded. */
  loadController(): Promise<ChatController | undefined>;
  showConversation(conversation: string): void;
}

const EMPTY_LIST = [] as const;

/** Presents the scope's models to the UI as one `ChatModel`. */
export function createChatModel({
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
}: ChatModelDependencies): ChatModel {
  const { embed } = host;
  const { site } = registry;

  return {
    open: computed(() => site.value.open),
    position: computed(() => site.value.position),
    theme: embed.options.theme ?? 'auto',
    locale: registry.locale,
    texts: computed(() => site.value.texts),
    assistant: computed(() => client.setup.value?.assistant),
    paused: computed(() => {
      const policy = client.setup.value?.policy;
      return !!policy && (policy.paused || policy.killSwitch);
    }),
    tab: session.tab,
    conversation: transcript.conversation,
    items: computed(() => [
      ...(controller.value ?? transcript).items.value,
      ...composer.pendingMessages.value,
    ]),
    hasEarlier: computed(() => transcript.historyCursor.value > 0),
    streaming: transcript.streaming,
    busy: computed(() => transcript.busy.value || composer.pendingMessages.value.length > 0),
    confirmations: computed(() => controller.value?.confirmations.value ?? EMPTY_LIST),
    undoableCallIds: computed(() => controller.value?.undoableCallIds.value ?? EMPTY_LIST),
    resumableCallIds: computed(() => controller.value?.resumableCallIds.value ?? EMPTY_LIST),
    draft: composer.draft,
    problem: notice.problem,

    reportChunkLoadError: host.upgrade,
    close: () => embed.setOpen(false),
    setDraft: composer.setDraft,
    send: composer.send,
    async retry() {
      if (!notice.problem.value) {
        await (await loadController())?.retryReply();
        return;
      }
      const retryCommand = notice.commandFailure.value?.retry;
      notice.clear();
      client.wake();
      retryCommand?.();
    },
    switchConversation(conversation = generateId()) {
      if (conversation === transcript.conversation.value) return;
      batch(() => {
        composer.clearPending();
        showConversation(conversation);
      });
    },
    getEdit: (callId) => session.edits?.[callId],
    setEdit(callId, args) {
      session.edits = { ...session.edits, [callId]: args };
    },

    // The UI offers these only for calls that the controller lists, so it is loaded already.
    confirm: async (callId, editedArgs) => controller.value?.confirm(callId, editedArgs),
    decline: (callId) => controller.value?.decline(callId),
    undo: async (callId) => controller.value?.undo(callId),

    stop: async () => (await loadController())?.stop(),
    withdraw: async (callId) => (await loadController())?.withdraw(callId),
    review: async (callId) => (await loadController())?.review(callId),
    loadEarlier: async () => (await loadController())?.loadEarlier(),
    runTool: async (tool, args) => (await loadController())?.runTool(tool, args) ?? CHUNK_LOAD_FAILURE,
    searchTools: async (query) =>
      (await loadController())?.searchTools(query) ?? Promise.reject(CHUNK_LOAD_FAILURE),
    listConversations: async () =>
      (await loadController())?.listConversations() ?? Promise.reject(CHUNK_LOAD_FAILURE),
  };
}
