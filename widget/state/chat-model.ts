// The contract between the UI and the rest of the widget: the UI reads these signals and calls these methods.
import type { ReadonlySignal } from '@preact/signals';
import type { JsonObject } from '../../protocol/json.ts';
import type { Corner, Theme } from '../../protocol/page-api.ts';
import type { CallItem, Item, Offer, Setup } from '../../protocol/wire/events.ts';
import type { Failure, Reply } from '../../protocol/wire/replies.ts';
import type { StreamingReply } from './transcript.ts';

/** A call that this tab must show a dialog for. */
export interface Confirmation {
  call: CallItem;
  /** The call's frozen question, or else what the action's `confirm` gave on this page. */
  question?: string;
  /** The action's `confirm` has not finished. */
  isQuestionPending?: boolean;
  /** Confirm is waiting for the site's step-up provider. */
  isSigningIn?: boolean;
}

export interface ChatModel {
  open: ReadonlySignal<boolean>;
  position: ReadonlySignal<Corner>;
  theme: Theme;
  /** From `data-locale`, else the page's language. */
  locale: ReadonlySignal<string>;
  /** The site's own wording for the widget's texts, by key. */
  texts: ReadonlySignal<Record<string, string>>;
  /** Undefined until the server has sent its setup. */
  assistant: ReadonlySignal<Setup['assistant'] | undefined>;
  /** The owner has paused actions, or turned on the kill switch. */
  paused: ReadonlySignal<boolean>;
  /** This tab's id, as in `CallItem.tab`. */
  tab: string;
  conversation: ReadonlySignal<string>;
  /** Sorted by `seq`, with pending messages last. An unchanged item keeps its identity. */
  items: ReadonlySignal<readonly Item[]>;
  hasEarlier: ReadonlySignal<boolean>;
  /** The reply being written. It changes at most about 20 times a second, and its text only grows. */
  streaming: ReadonlySignal<StreamingReply | undefined>;
  busy: ReadonlySignal<boolean>;
  confirmations: ReadonlySignal<readonly Confirmation[]>;
  /** Ids of the calls that this page can undo now. */
  undoableCallIds: ReadonlySignal<readonly string[]>;
  /** Ids of other tabs' waiting calls that this page can take over. */
  resumableCallIds: ReadonlySignal<readonly string[]>;
  draft: ReadonlySignal<string>;
  /** A wire error code, or `offline`, `worker_failed` or `stale_page`. It clears when the cause does. */
  problem: ReadonlySignal<Failure | undefined>;

  close(): void;
  setDraft(text: string): void;
  /** If the server rejects the message, it goes back into the draft. */
  send(text: string): void;
  stop(): void;
  /** If there is a problem, reconnects and repeats the failed command. Otherwise requests the model's reply again. */
  retry(): void;
  /** Without an id, starts a new conversation. */
  switchConversation(conversation?: string): void;
  listConversations(): Promise<Reply<'conversations'>['items']>;
  loadEarlier(): Promise<void>;
  searchTools(query: string): Promise<Offer[]>;
  /** Resolves to the failure, such as `invalid_args`, for the form to show. */
  runTool(tool: string, args: JsonObject): Promise<Failure | undefined>;
  /** `editedArgs` replaces the arguments. Resolves like `runTool`. */
  confirm(callId: string, editedArgs?: JsonObject): Promise<Failure | undefined>;
  decline(callId: string): void;
  withdraw(callId: string): void;
  /** Shows the dialog of another tab's call in this tab. */
  review(callId: string): void;
  undo(callId: string): Promise<Failure | undefined>;
  /** A dialog's unconfirmed arguments. They survive a reload of this tab, and are dropped with the visitor. */
  getEdit(callId: string): JsonObject | undefined;
  /** Without `args`, deletes the edit. */
  setEdit(callId: string, args?: JsonObject): void;
  /** Reports that one of the UI's chunks could not be fetched. If the server was upgraded, its new widget takes over. */
  reportChunkLoadError(): void;
}

/** Renders into a shadow root that the caller owns, and returns the function that removes it all. */
export type MountUi = (root: ShadowRoot, chat: ChatModel) => () => void;
