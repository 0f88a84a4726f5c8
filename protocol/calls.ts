const WAITING_STATES = ['awaiting_visitor', 'awaiting_staff', 'ready'] as const;
export const OPEN_STATES = [...WAITING_STATES, 'running'] as const;
export const OUTCOME_STATES = ['succeeded', 'failed', 'unknown'] as const;
export const NOT_STARTED_STATES = ['denied', 'declined', 'expired', 'cancelled'] as const;
// Not a spread, which bundlers can't tree-shake: the widget's entry needs none of these lists.
export const CALL_STATES = /* @__PURE__ */ [OPEN_STATES, OUTCOME_STATES, NOT_STARTED_STATES].flat();

export type CallState = (typeof CALL_STATES)[number];

/** Whether a call in `state` has neither started nor ended. */
export const isWaitingState = (state: CallState): boolean =>
  (WAITING_STATES as readonly string[]).includes(state);
/** Whether a call in `state` is waiting or running. */
export const isOpenState = (state: CallState): boolean => state === 'running' || isWaitingState(state);

/** A part of a result that lacks its last items or characters, or some of its fields. */
export interface Omission {
  /** Such as `items` or `[2].body`. Empty for the whole result. */
  path: string;
  unit: 'items' | 'fields' | 'characters';
  keptCount: number;
  totalCount: number;
}

/** What is known about a result besides its data. Every text in it is mapped and masked, like the data. */
export interface ResultFacts {
  /** The reply's HTTP status, if it says more than the state does, such as 404 or 202. */
  httpStatus?: number;
  /** The number of items on all pages, as the API reports it. */
  totalCount?: number;
  /** Present if the API has a further page. `args` are the arguments to change to get it, if they are known. */
  nextPage?: { args?: Record<string, string | number> };
  /** The errors that the API reported beside its data, which is therefore incomplete. */
  partialErrors?: string[];
  /** The end of the reply is missing because of a size limit, so the data may be a prefix of JSON text. */
  isTruncated?: boolean;
  /** What `limitOutcome` removed from the data. */
  omissions?: Omission[];
  /** A sentence of ours that qualifies the data, such as that it came from a redirect. Only displayed. */
  remark?: string;
}

/** Tells a person that a result is not all of the data. */
export interface PartialResult {
  /** Items or text are missing: they did not fit, or the API has more. */
  isShortened: boolean;
  /** With `totalCount`, if the result is a list whose size is known. */
  shownCount?: number;
  totalCount?: number;
  /** The errors that the API reported beside the data. */
  errors?: string[];
}

/** How a started call ended. */
export interface CallOutcome {
  state: (typeof OUTCOME_STATES)[number];
  /**
   * The data, mapped and masked, as JSON text or plain text with nothing added. Without data, it is the reason for
   * that, or absent. `limitOutcome` bounds it before it is sent or stored.
   */
  result?: string;
  facts?: ResultFacts;
}
