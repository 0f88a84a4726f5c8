// A fake `ChatModel` of writable signals, which puts the panel into any state.
import { signal } from '@preact/signals';

/** `createMock` wraps each action, as `vi.fn` does. */
export function createChatState(createMock) {
  const draft = signal('');
  const open = signal(true);
  const edits = new Map();
  return {
    open,
    draft,
    position: signal('bottom-right'),
    theme: 'auto',
    locale: signal('en'),
    texts: signal({}),
    assistant: signal({ name: '', greeting: '', suggestions: [], ai: true, webMcp: false }),
    paused: signal(false),
    tab: 'tab',
    conversation: signal('first'),
    items: signal([]),
    hasEarlier: signal(false),
    streaming: signal(undefined),
    busy: signal(false),
    confirmations: signal([]),
    undoableCallIds: signal([]),
    resumableCallIds: signal([]),
    problem: signal(undefined),
    getEdit: (call) => edits.get(call),
    setEdit(callId, args) {
      edits.set(callId, args);
    },
    close: () => (open.value = false),
    setDraft: (text) => (draft.value = text),
    send: createMock(async () => undefined),
    stop: createMock(async () => undefined),
    retry: createMock(async () => undefined),
    switchConversation: createMock(async () => undefined),
    loadEarlier: createMock(async () => undefined),
    runTool: createMock(async () => undefined),
    confirm: createMock(async () => undefined),
    decline: createMock(async () => undefined),
    withdraw: createMock(async () => undefined),
    review: createMock(async () => undefined),
    undo: createMock(async () => undefined),
    reportChunkLoadError: createMock(async () => undefined),
    listConversations: createMock(async () => []),
    searchTools: createMock(async () => []),
  };
}

let lastSeq = 0;
export const createItem = (type, fields) => ({ type, id: `item-${++lastSeq}`, seq: lastSeq, ...fields });
export const createMessage = (role, text) => createItem('message', { role, text });
export const createCall = (fields = {}) =>
  createItem('call', {
    tool: 'add_to_cart',
    title: 'Add to cart',
    description: 'Put a product in the cart.',
    runsOn: 'page',
    permission: 'write',
    args: {},
    state: 'awaiting_visitor',
    ask: false,
    editable: true,
    tab: 'tab',
    via: 'model',
    ...fields,
  });
