// Decides what the next model request adds to the history, and what it trims. It does no I/O.
import { isOpenState } from '../../../protocol/calls.ts';
import { describeCallOutcome } from '../../conversations/calls/call-reports.ts';
import { hasUnreadData } from '../../conversations/calls/call-result.ts';
import type { Entry } from '../../conversations/entries.ts';
import type { CallReport, PageState, RequestRecord } from '../../conversations/request-record.ts';
import { diffPageState, getContextLength } from './page-state.ts';
import { buildSegments, listToolParts, splitAtRequests, type CallsById, type Segment } from './segments.ts';
import { measureEntries, planTrim, sumContextLengths, sumEntryLengths } from './trimming.ts';

export interface HistoryInput {
  entries: Entry[];
  calls: CallsById;
  pageState: PageState;
  /** The sequence number that the request will have. */
  requestSeq: number;
  /** The budget in characters. One copy of the current page context does not count against it. */
  maxLength: number;
}

/** The part of a conversation that one request sends. */
export interface History {
  entries: Entry[];
  segments: Segment[];
  /** Must be stored at `requestSeq` if the request is sent. */
  record: RequestRecord;
  /** Set if turns were dropped. Later requests must start there too. */
  startSeq: number | undefined;
  /** The characters that count against the budget. */
  length: number;
  /** Whether the model is shown only a part of some result. */
  hasReadableResults: boolean;
}

function appendRequest(entries: Entry[], seq: number, request: RequestRecord): Entry[] {
  return [...entries, { type: 'assistant', id: '', seq, parts: [], request }];
}

const EMPTY_RECORD: RequestRecord = { isStateComplete: false, callReports: [] };

function listRecords(entries: Entry[]): RequestRecord[] {
  return entries.flatMap((entry) => (entry.type === 'assistant' ? (entry.request ?? []) : []));
}

function shortensResults({ stubbedBeforeSeq, maxResultLength }: RequestRecord): boolean {
  return stubbedBeforeSeq !== undefined || maxResultLength !== undefined;
}

/** Reports each call that can still change, if the request shows it for the first time or it changed since. */
function listCallReports(calls: CallsById, records: RequestRecord[], newCallIds: Set<string>): CallReport[] {
  const sentTexts = new Map(
    records.flatMap(({ callReports }) => callReports.map(({ callId, text }) => [callId, text] as const)),
  );
  return [...new Set([...newCallIds, ...sentTexts.keys()])].flatMap((callId) => {
    const call = calls.get(callId);
    // A late result can replace `unknown`.
    if (!call || !(isOpenState(call.state) || call.state === 'unknown')) return [];
    const text = describeCallOutcome(call);
    const isProgress = !newCallIds.has(callId);
    return isProgress && text === sentTexts.get(callId)
      ? []
      : { callId, state: call.state, text, isProgress };
  });
}

function draftRecord(
  { entries, calls, pageState, requestSeq }: HistoryInput,
  restates: boolean,
): RequestRecord {
  const spans = splitAtRequests(appendRequest(entries, requestSeq, EMPTY_RECORD));
  const records = listRecords(entries);
  // More than one span is new after replies from an earlier release, which have no record.
  const newSpans = spans.slice(spans.slice(0, -1).findLastIndex(({ request }) => request.request) + 1);
  const newInputs = newSpans.flatMap(({ inputs }) => inputs);
  const newCallIds = new Set([
    ...newSpans.flatMap(({ reply }) => listToolParts(reply)).flatMap(({ callId }) => callId ?? []),
    ...newInputs.flatMap((entry) => (entry.type === 'update' ? entry.callId : [])),
  ]);
  const callReports = listCallReports(calls, records, newCallIds);

  const completeIndex = records.findLastIndex(({ isStateComplete }) => isStateComplete);
  if (restates || completeIndex < 0) return { pageState, isStateComplete: true, callReports };
  const sentStates = records.slice(completeIndex).flatMap((record) => record.pageState ?? []);
  const hasNewMessage = newInputs.some(({ type }) => type === 'visitor');
  return {
    pageState: diffPageState(sentStates, pageState, hasNewMessage),
    isStateComplete: false,
    callReports,
  };
}

/** Returns the history of the next request. Unless it exceeds `maxLength`, it extends that of the previous request. */
export function planHistory(input: HistoryInput): History {
  const { calls, requestSeq, maxLength } = input;
  const contextLength = getContextLength(input.pageState);

  function measureHistory(entries: Entry[], record: RequestRecord) {
    const segments = buildSegments(appendRequest(entries, requestSeq, record), calls);
    const sizes = measureEntries(segments);
    const outdatedContextLength = Math.max(0, sumContextLengths(segments) - contextLength);
    const length = sumEntryLengths(sizes) + outdatedContextLength;
    const hasReadableResults =
      calls.values().some(hasUnreadData) || [record, ...listRecords(entries)].some(shortensResults);
    return {
      history: { entries, segments, record, length, hasReadableResults },
      sizes,
      outdatedContextLength,
    };
  }

  const { history, sizes, outdatedContextLength } = measureHistory(input.entries, draftRecord(input, false));
  if (history.length <= maxLength) return { ...history, startSeq: undefined };

  const { startSeq, ...resultLimits } = planTrim(sizes, maxLength, requestSeq);
  const entries = input.entries.filter(({ seq }) => seq >= (startSeq ?? 0));
  const record = draftRecord({ ...input, entries }, startSeq !== undefined || outdatedContextLength > 0);
  return { ...measureHistory(entries, { ...record, ...resultLimits }).history, startSeq };
}
