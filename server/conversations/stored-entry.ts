// Maps between `Entry` and its row in the `entries` table.
import type { SharedV4ProviderMetadata } from '@ai-sdk/provider';
import type { SelectQueryBuilder } from 'kysely';
import type { CallState } from '../../protocol/calls.ts';
import type { NoticeCode, Offer } from '../../protocol/wire/events.ts';
import type { Database } from '../platform/database/engine.ts';
import type { Tables } from '../platform/database/tables.ts';
import type { Entry, EntryData, InlineResult, Part } from './entries.ts';
import type { AllKeys } from '../platform/database/stored-json.ts';
import {
  parseReplyOrigin,
  parseRequestRecord,
  serializeReplyOrigin,
  serializeRequestRecord,
  type StoredReplyOrigin,
  type StoredRequestRecord,
} from './request-record.ts';

interface StoredTextPart {
  type: 'text' | 'reasoning';
  text: string;
  meta?: SharedV4ProviderMetadata;
}

interface StoredInlineResult {
  ok: boolean;
  text: string;
  found?: string[];
}

interface StoredToolPart {
  type: 'tool';
  id: string;
  name: string;
  input: string;
  meta?: SharedV4ProviderMetadata;
  call?: string;
  omitted?: string[];
  answer?: StoredInlineResult;
}

type StoredPart = StoredTextPart | StoredToolPart;

/**
 * The JSON in `entries.data`. Its keys are frozen: earlier releases wrote them, and the export of a visitor's data
 * shows them. The wire protocol fixes the keys of an `Offer`.
 */
type StoredEntry =
  | { type: 'visitor'; text: string }
  | {
      type: 'assistant';
      parts: StoredPart[];
      request?: StoredRequestRecord;
      origin?: StoredReplyOrigin;
      knownLinks?: string[];
    }
  | { type: 'notice'; code: NoticeCode }
  | { type: 'offer'; tools: Offer[] }
  | { type: 'update'; call: string; state: CallState };

function parseInlineResult(stored: StoredInlineResult): AllKeys<InlineResult> {
  return { isSuccess: stored.ok, text: stored.text, foundToolNames: stored.found };
}

function serializeInlineResult(result: InlineResult): AllKeys<StoredInlineResult> {
  return { ok: result.isSuccess, text: result.text, found: result.foundToolNames };
}

function parsePart(stored: StoredPart): AllKeys<Part> {
  if (stored.type !== 'tool') return { type: stored.type, text: stored.text, providerMetadata: stored.meta };
  return {
    type: 'tool',
    id: stored.id,
    name: stored.name,
    input: stored.input,
    providerMetadata: stored.meta,
    callId: stored.call,
    omittedArgumentNames: stored.omitted,
    inlineResult: stored.answer && parseInlineResult(stored.answer),
  };
}

function serializePart(part: Part): AllKeys<StoredPart> {
  if (part.type !== 'tool') return { type: part.type, text: part.text, meta: part.providerMetadata };
  return {
    type: 'tool',
    id: part.id,
    name: part.name,
    input: part.input,
    meta: part.providerMetadata,
    call: part.callId,
    omitted: part.omittedArgumentNames,
    answer: part.inlineResult && serializeInlineResult(part.inlineResult),
  };
}

function fromStoredEntry(stored: StoredEntry): AllKeys<EntryData> {
  switch (stored.type) {
    case 'visitor':
      return { type: 'visitor', text: stored.text };
    case 'assistant':
      return {
        type: 'assistant',
        parts: stored.parts.map(parsePart),
        request: stored.request && parseRequestRecord(stored.request),
        origin: stored.origin && parseReplyOrigin(stored.origin),
        knownLinks: stored.knownLinks,
      };
    case 'notice':
      return { type: 'notice', code: stored.code };
    case 'offer':
      return { type: 'offer', tools: stored.tools };
    case 'update':
      return { type: 'update', callId: stored.call, state: stored.state };
  }
}

function toStoredEntry(entry: EntryData): AllKeys<StoredEntry> {
  switch (entry.type) {
    case 'visitor':
      return { type: 'visitor', text: entry.text };
    case 'assistant':
      return {
        type: 'assistant',
        parts: entry.parts.map(serializePart),
        request: entry.request && serializeRequestRecord(entry.request),
        origin: entry.origin && serializeReplyOrigin(entry.origin),
        knownLinks: entry.knownLinks,
      };
    case 'notice':
      return { type: 'notice', code: entry.code };
    case 'offer':
      return { type: 'offer', tools: entry.tools };
    case 'update':
      return { type: 'update', call: entry.callId, state: entry.state };
  }
}

export type EntryRow = Pick<Tables['entries'], 'id' | 'seq' | 'data'>;

export function parseEntryRow({ id, seq, data }: EntryRow): Entry {
  return { ...fromStoredEntry(JSON.parse(data) as StoredEntry), id, seq };
}

/** Returns the value of `entries.data`. */
export function serializeEntry(entry: EntryData): string {
  return JSON.stringify(toStoredEntry(entry));
}

export function selectEntries(
  db: Database,
  conversationId: string,
): SelectQueryBuilder<Tables, 'entries', EntryRow> {
  return db.selectFrom('entries').select(['id', 'seq', 'data']).where('conversation_id', '=', conversationId);
}
