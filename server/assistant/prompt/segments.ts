// Splits a history at its model requests. A segment is what one request added to the request before it, and depends
// only on data that no longer changes once that request is sent. That is what keeps the history append-only.
import type { CallState } from '../../../protocol/calls.ts';
import { summarizeCallUpdate } from '../../conversations/calls/call-reports.ts';
import type { Call } from '../../conversations/calls/call.ts';
import type { Entry, ReplyEntry, ToolPart } from '../../conversations/entries.ts';
import type { CallReport, PageState, RequestRecord } from '../../conversations/request-record.ts';
import { shortenOutcome, shortenText } from './shortened-results.ts';

export type CallsById = ReadonlyMap<string, Call>;

export interface ToolResult {
  part: ToolPart;
  text: string;
  isError: boolean;
}

/** News of a call whose tool result was already sent, or that the model did not propose. */
export interface CallUpdate {
  seq: number;
  summary: string;
  report: string;
}

export interface Segment {
  /** The sequence number of the request that added this segment. */
  seq: number;
  /** The reply to the previous request. Its `parts` are empty if that request got none. */
  reply: ReplyEntry | undefined;
  /** One for each tool call in `reply`. */
  results: ToolResult[];
  /** The entries between the two requests. */
  inputs: Entry[];
  updates: CallUpdate[];
  pageState: PageState | undefined;
}

/** The entries between two requests. `request` closes the span. */
interface Span {
  reply: ReplyEntry | undefined;
  inputs: Entry[];
  request: ReplyEntry;
}

/** A request that overflowed has no record, and is skipped. Entries after the last request belong to no span. */
export function splitAtRequests(entries: Entry[]): Span[] {
  const spans: Span[] = [];
  let inputs: Entry[] = [];
  let isAfterOverflow = false;
  for (const entry of entries) {
    if (entry.type !== 'assistant') {
      // That notice is about the request that overflowed, and must not mark the reply before it as interrupted.
      if (!(isAfterOverflow && entry.type === 'notice' && entry.code === 'model_failed')) inputs.push(entry);
      continue;
    }
    isAfterOverflow = !entry.request && !entry.parts.length;
    if (isAfterOverflow) continue;
    spans.push({ reply: spans.at(-1)?.request, inputs, request: entry });
    inputs = [];
  }
  return spans;
}

export function listToolParts(reply: ReplyEntry | undefined): ToolPart[] {
  return reply?.parts.filter((part) => part.type === 'tool') ?? [];
}

function describeOmissions({ omittedArgumentNames: names }: ToolPart): string {
  return names
    ? `The call omits ${JSON.stringify(names)}, which can't be null or empty, so it clears none of them.\n`
    : '';
}

/** The results and updates of one span, each at most `maxLength` long. `reports` override the calls' current state. */
function resolveCalls(
  { reply, inputs, request }: Span,
  calls: CallsById,
  reports: CallReport[],
  maxLength: number,
): Pick<Segment, 'results' | 'updates'> {
  function reportCall(callId: string | undefined): { state: CallState; text: string } | undefined {
    const report = reports.find((candidate) => candidate.callId === callId);
    if (report) return { state: report.state, text: shortenText(report.text, maxLength) };
    const call = calls.get(callId ?? '');
    return call && { state: call.state, text: shortenOutcome(call, maxLength) };
  }

  function resolveResult(part: ToolPart): ToolResult {
    const report = reportCall(part.callId);
    if (report)
      return { part, text: describeOmissions(part) + report.text, isError: report.state === 'failed' };
    const { text = 'The record of this call was deleted.', isSuccess = false } = part.inlineResult ?? {};
    return { part, text: shortenText(text, maxLength), isError: !isSuccess };
  }

  function resolveUpdate(seq: number, { callId, state }: Pick<CallReport, 'callId' | 'state'>): CallUpdate[] {
    const call = calls.get(callId);
    const report = reportCall(callId);
    // If the states differ, a late result replaced `unknown` before the request, and has an update of its own.
    if (!call || report?.state !== state) return [];
    return [{ seq, summary: summarizeCallUpdate(call, state), report: report.text }];
  }

  const progressReports = request.request?.callReports.filter(({ isProgress }) => isProgress) ?? [];
  return {
    results: listToolParts(reply).map(resolveResult),
    updates: [
      ...inputs.flatMap((entry) => (entry.type === 'update' ? resolveUpdate(entry.seq, entry) : [])),
      ...progressReports.flatMap((report) => resolveUpdate(request.seq, report)),
    ],
  };
}

/** Returns the segments of `entries`, oldest first. The last entry is the request that they are for. */
export function buildSegments(entries: Entry[], calls: CallsById): Segment[] {
  const segments: Segment[] = [];
  // A reply from an earlier release has no record, so the next record also covers what precedes that reply.
  let nextRecord: RequestRecord | undefined;
  let stubbedBeforeSeq = 0;
  let isRestatedLater = false;
  for (const span of splitAtRequests(entries).reverse()) {
    const { seq, request: record } = span.request;
    nextRecord = record ?? nextRecord;
    const maxLength = seq < stubbedBeforeSeq ? 0 : (record?.maxResultLength ?? Infinity);
    const pageState = record?.pageState;
    segments.push({
      seq,
      reply: span.reply,
      inputs: span.inputs,
      ...resolveCalls(span, calls, nextRecord?.callReports ?? [], maxLength),
      // The other fields are short, and say which page and day an old message is about.
      pageState: pageState && isRestatedLater ? omitContext(pageState) : pageState,
    });
    stubbedBeforeSeq = Math.max(stubbedBeforeSeq, record?.stubbedBeforeSeq ?? 0);
    isRestatedLater ||= !!record?.isStateComplete;
  }
  return segments.reverse();
}

function omitContext({ context: _context, ...fields }: PageState): PageState | undefined {
  return Object.keys(fields).length ? fields : undefined;
}
