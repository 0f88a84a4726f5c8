// What is stored with a model reply besides its parts, so that later requests can repeat its request exactly.
import type { CallState } from '../../protocol/calls.ts';
import type { JsonObject } from '../../protocol/json.ts';
import type { AllKeys } from '../platform/database/stored-json.ts';

/** The visitor's page and circumstances. It is stored and sent to the model with these keys. Null marks a removal. */
export type PageState = {
  url?: string | null;
  language?: string | null;
  /** The visitor's weekday, date and time. */
  time?: string;
  timeZone?: string | null;
  signedIn?: boolean;
  /** Which actions the owner has paused. */
  paused?: string | null;
  context?: JsonObject;
};

/** What a request said about a call that could still change. */
export interface CallReport {
  callId: string;
  state: CallState;
  text: string;
  /** An earlier request reported the call, and it has changed since without ending. */
  isProgress: boolean;
}

/** What one model request showed that the entries and the ended calls before it do not determine. */
export interface RequestRecord {
  /** The changes since the previous request, unless `isStateComplete`. */
  pageState?: PageState;
  isStateComplete: boolean;
  callReports: CallReport[];
  /** From this request on, the results that were first sent by a request before this sequence number are stubs. */
  stubbedBeforeSeq?: number;
  /** Limits each result that this request was the first to send. */
  maxResultLength?: number;
}

export interface ReplyOrigin {
  /** The model that produced the reply, as `provider:name`. */
  modelId: string;
  /** Identifies that model together with its URL. */
  modelFingerprint: string;
  /** The digest of the request, if the model binds its reasoning to it. */
  prefixDigest?: string;
}

/** Part of the JSON in `entries.data`. Its keys are frozen. */
export interface StoredReplyOrigin {
  model: string;
  fingerprint: string;
  prefix?: string;
}

/** Part of the JSON in `entries.data`. Its keys are frozen. */
export interface StoredRequestRecord {
  page?: PageState;
  complete?: true;
  calls?: { call: string; state: CallState; text: string; progress: boolean }[];
  stubbedBefore?: number;
  resultLimit?: number;
}

export function parseRequestRecord(stored: StoredRequestRecord): AllKeys<RequestRecord> {
  return {
    pageState: stored.page,
    isStateComplete: !!stored.complete,
    callReports: (stored.calls ?? []).map(({ call, state, text, progress }) => ({
      callId: call,
      state,
      text,
      isProgress: progress,
    })),
    stubbedBeforeSeq: stored.stubbedBefore,
    maxResultLength: stored.resultLimit,
  };
}

export function serializeRequestRecord(record: RequestRecord): AllKeys<StoredRequestRecord> {
  const calls = record.callReports.map(({ callId, state, text, isProgress }) => ({
    call: callId,
    state,
    text,
    progress: isProgress,
  }));
  return {
    page: record.pageState,
    complete: record.isStateComplete || undefined,
    calls: calls.length ? calls : undefined,
    stubbedBefore: record.stubbedBeforeSeq,
    resultLimit: record.maxResultLength,
  };
}

export function parseReplyOrigin({ model, fingerprint, prefix }: StoredReplyOrigin): AllKeys<ReplyOrigin> {
  return { modelId: model, modelFingerprint: fingerprint, prefixDigest: prefix };
}

export function serializeReplyOrigin(origin: ReplyOrigin): AllKeys<StoredReplyOrigin> {
  return { model: origin.modelId, fingerprint: origin.modelFingerprint, prefix: origin.prefixDigest };
}
