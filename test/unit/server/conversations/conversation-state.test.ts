// The JSON below is in users' databases. A failure here means that stored conversations would lose data.
import { expect, test } from 'vitest';
import {
  INITIAL_CONVERSATION_STATE,
  parseConversationState,
  serializeConversationState,
  type ConversationState,
} from '../../../../server/conversations/conversation-state.ts';

const STATE: Required<Omit<ConversationState, 'storedJson'>> = {
  title: 'Mugs',
  lastSeq: 9,
  activeTab: 'tab-1',
  requester: 'user:1',
  turn: {
    replyPending: true,
    stepCount: 2,
    leaseId: 'lease-1',
    stopRequested: false,
    lastPromptSeq: 8,
    historyStartSeq: 3,
    pageWaitUntil: 1_000,
    overBudgetDay: '2027-01-02',
    toolSet: {
      sentNames: ['a'],
      loadedTools: [{ name: 'b', isFull: true }],
      detailedNames: ['d'],
      matchedNames: ['c'],
      rankedSeq: 7,
    },
    overflow: { historyLength: 5_000, isRetried: true },
    wakeAt: 2_000,
  },
};

const COLUMNS = {
  data: '{"title":"Mugs","seq":9,"tab":"tab-1","due":true,"steps":2,"lease":"lease-1","halted":false,"seen":8,"from":3,"holdUntil":1000,"requester":"user:1","overBudgetDay":"2027-01-02","tools":{"sent":["a"],"detailed":["d"],"loaded":[{"name":"b","full":true}],"matched":["c"],"seq":7},"overflow":{"length":5000,"retried":true}}',
  wake_at: 2_000,
};

const RELEASE_0_1_0_COLUMNS = {
  data: '{"title":"","seq":0,"tab":"","due":false,"steps":0,"lease":null,"halted":false,"seen":0,"from":0,"holdUntil":0}',
  wake_at: null,
};

test('every field is written under its stored key', () => {
  expect(serializeConversationState(STATE)).toEqual(COLUMNS);
});

test('every stored key is read into its field', () => {
  expect(parseConversationState(COLUMNS)).toStrictEqual({ ...STATE, storedJson: JSON.parse(COLUMNS.data) });
});

test('a new conversation is stored as in release 0.1.0', () => {
  expect(serializeConversationState(INITIAL_CONVERSATION_STATE)).toEqual(RELEASE_0_1_0_COLUMNS);
  expect(parseConversationState(RELEASE_0_1_0_COLUMNS)).toMatchObject(INITIAL_CONVERSATION_STATE);
});

test('an unchanged state is serialized to the same text, including unknown keys and their order', () => {
  const columns = { ...COLUMNS, data: COLUMNS.data.replace('"seq"', '"newKey":1,"seq"') };
  expect(serializeConversationState(parseConversationState(columns))).toEqual(columns);
});

test('a cleared field is removed from the stored JSON', () => {
  const state = parseConversationState(COLUMNS);
  const { data } = serializeConversationState({
    ...state,
    turn: { ...state.turn, overBudgetDay: undefined },
  });
  expect(data).toBe(COLUMNS.data.replace(',"overBudgetDay":"2027-01-02"', ''));
});
