import { batch, computed, signal, type ReadonlySignal } from '@preact/signals';
import { MAX_MESSAGE_LENGTH } from '../../protocol/limits.ts';
import type { Item } from '../../protocol/wire/events.ts';
import type { Failure } from '../../protocol/wire/replies.ts';
import { generateId } from '../platform/ids.ts';
import type { Transcript } from './transcript.ts';

type Message = Extract<Item, { type: 'message' }>;

interface ComposerDependencies {
  transcript: Transcript;
  /** Sends to the displayed conversation. `wasQueued`: the message waited behind another. */
  deliverMessage(message: Message, wasQueued: boolean): Promise<Failure | undefined>;
  saveDraft(text: string): void;
  showFailure(failure: Failure, retry: () => void): void;
}

/** The draft and the outgoing messages. A message's text stays in the stored draft until the server has it. */
export interface Composer {
  draft: ReadonlySignal<string>;
  /** Sent messages that the transcript does not have yet. */
  pendingMessages: ReadonlySignal<readonly Message[]>;
  setDraft(text: string): void;
  /** Messages are delivered in order. One that fails goes back into the draft. */
  send(text: string): void;
  getUnsentText(): string;
  /**
   * Puts `text` before what was typed here, hidden until `revealDraft`. Saves the result if it differs from
   * `storedDraft`.
   */
  restoreDraft(text: string, storedDraft: string): void;
  revealDraft(): void;
  /** Hides `pendingMessages` when another conversation is displayed. Their delivery continues. */
  clearPending(): void;
}

/** Joins the non-empty `texts` with newlines. */
export function joinTexts(...texts: (string | undefined)[]): string {
  return texts.filter(Boolean).join('\n');
}

export function createComposer({
  transcript,
  deliverMessage,
  saveDraft,
  showFailure,
}: ComposerDependencies): Composer {
  const draft = signal('');
  const sentMessages = signal<readonly Message[]>([]);
  const pendingMessages = computed(() => sentMessages.value.filter(({ id }) => !transcript.getItem(id)));
  const undeliveredMessages = new Set<Message>();
  let deliveryQueue = Promise.resolve();
  let hiddenDraft = '';

  function getUnsentText(): string {
    return joinTexts(hiddenDraft, ...[...undeliveredMessages].map(({ text }) => text), draft.value);
  }

  function setDraft(text: string): void {
    draft.value = text;
    saveDraft(getUnsentText());
  }

  function returnToDraft(text: string, failure: Failure): void {
    showFailure(failure, () => sendMessage(draft.value));
    draft.value = joinTexts(text, draft.value);
  }

  async function dispatchMessage(message: Message, wasQueued: boolean): Promise<void> {
    const failure = await deliverMessage(message, wasQueued);
    undeliveredMessages.delete(message);
    if (failure) {
      batch(() => {
        sentMessages.value = sentMessages.value.filter((other) => other !== message);
        returnToDraft(message.text, failure);
      });
    }
    saveDraft(getUnsentText());
  }

  function enqueueMessage(text: string): void {
    const message: Message = {
      type: 'message',
      id: generateId(),
      seq: Number.MAX_SAFE_INTEGER,
      role: 'visitor',
      text,
    };
    const wasQueued = undeliveredMessages.size > 0;
    undeliveredMessages.add(message);
    sentMessages.value = [...pendingMessages.value, message];
    deliveryQueue = deliveryQueue.then(() => dispatchMessage(message, wasQueued));
  }

  function sendMessage(untrimmedText: string): void {
    const text = untrimmedText.trim();
    if (!text) return;
    batch(() => {
      // `syncanix.send` must not clear other text that the visitor is typing.
      if (draft.value.trim() === text) draft.value = '';
      if (text.length > MAX_MESSAGE_LENGTH) {
        returnToDraft(text, {
          code: 'too_large',
          message: `A message can have ${MAX_MESSAGE_LENGTH} characters.`,
        });
      } else {
        enqueueMessage(text);
      }
    });
    saveDraft(getUnsentText());
  }

  return {
    draft,
    pendingMessages,
    setDraft,
    send: sendMessage,
    getUnsentText,
    restoreDraft(text, storedDraft) {
      hiddenDraft = text;
      // Saving an unchanged draft would mark another tab's as adopted.
      if (getUnsentText() !== storedDraft) saveDraft(getUnsentText());
    },
    revealDraft() {
      draft.value = joinTexts(hiddenDraft, draft.peek());
      hiddenDraft = '';
    },
    clearPending() {
      sentMessages.value = [];
    },
  };
}
