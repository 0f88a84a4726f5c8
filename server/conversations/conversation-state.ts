// Maps between `ConversationState` and the columns `data` and `wake_at` of the `conversations` table.
import type { Tables } from '../platform/database/tables.ts';
import type { Requester } from '../platform/limits/requesters.ts';
import type { AllKeys } from '../platform/database/stored-json.ts';
import { parseToolSet, serializeToolSet, type StoredToolSet } from './tool-set.ts';
import { INITIAL_TURN_STATE, type TurnState } from './turn-state.ts';

export interface ConversationState {
  title: string;
  /** The last sequence number allocated to an entry or a call. */
  lastSeq: number;
  /** The tab whose page the conversation uses. */
  activeTab: string;
  /** Who is charged for the conversation, as of the visitor's last command. Absent in a row from release 0.1.0. */
  requester?: Requester;
  turn: Readonly<TurnState>;
  /** The parsed `data` column, if it was read from a row. Keys that a newer release wrote are written back from it. */
  readonly storedJson?: object;
}

/** The JSON in `conversations.data`. Its keys are frozen, since earlier releases wrote them. */
interface StoredConversation {
  title: string;
  seq: number;
  tab: string;
  due: boolean;
  steps: number;
  lease: string | null;
  halted: boolean;
  seen: number;
  from: number;
  holdUntil: number;
  requester?: string;
  overBudgetDay?: string;
  tools?: StoredToolSet;
  overflow?: { length: number; retried: boolean };
}

export type StateColumns = Pick<Tables['conversations'], 'data' | 'wake_at'>;

export const INITIAL_CONVERSATION_STATE: Readonly<ConversationState> = {
  title: '',
  lastSeq: 0,
  activeTab: '',
  turn: INITIAL_TURN_STATE,
};

export function parseConversationState({ data, wake_at }: StateColumns): ConversationState {
  const stored = JSON.parse(data) as StoredConversation;
  const turn: AllKeys<TurnState> = {
    replyPending: stored.due,
    stepCount: stored.steps,
    leaseId: stored.lease,
    stopRequested: stored.halted,
    lastPromptSeq: stored.seen,
    historyStartSeq: stored.from,
    pageWaitUntil: stored.holdUntil,
    overBudgetDay: stored.overBudgetDay,
    toolSet: stored.tools && parseToolSet(stored.tools),
    overflow: stored.overflow && {
      historyLength: stored.overflow.length,
      isRetried: stored.overflow.retried,
    },
    wakeAt: wake_at,
  };
  return {
    title: stored.title,
    lastSeq: stored.seq,
    activeTab: stored.tab,
    requester: stored.requester,
    turn,
    storedJson: stored,
  } satisfies AllKeys<ConversationState>;
}

export function serializeConversationState(state: ConversationState): StateColumns {
  const { turn } = state;
  const stored: AllKeys<StoredConversation> = {
    title: state.title,
    seq: state.lastSeq,
    tab: state.activeTab,
    due: turn.replyPending,
    steps: turn.stepCount,
    lease: turn.leaseId,
    halted: turn.stopRequested,
    seen: turn.lastPromptSeq,
    from: turn.historyStartSeq,
    holdUntil: turn.pageWaitUntil,
    requester: state.requester,
    overBudgetDay: turn.overBudgetDay,
    tools: turn.toolSet && serializeToolSet(turn.toolSet),
    overflow: turn.overflow && { length: turn.overflow.historyLength, retried: turn.overflow.isRetried },
  };
  return { data: JSON.stringify({ ...state.storedJson, ...stored }), wake_at: turn.wakeAt };
}
