import { stringify } from 'csv-stringify/sync';
import type { AuditEntry } from '../../../protocol/admin/audit.ts';
import { stringifyExact } from '../../../protocol/exact-json.ts';
import { findDecidingMember } from '../../conversations/calls/call.ts';

const COLUMNS = `at type id actor tool state reason permission via visitor user args proposed_args result note
  started_at ended_at moves collection name before after partial preview question preview_of
  bound_args`.split(/\s+/);

/** A spreadsheet wraps a longer cell into the next row, where the remainder could be read as a formula. */
const MAX_CELL_LENGTH = 32_000;

const toJsonCell = (value: unknown) => (value === null ? null : stringifyExact(value));

function toCsvRow(entry: AuditEntry) {
  if (entry.type === 'change')
    return { ...entry, before: toJsonCell(entry.before), after: toJsonCell(entry.after) };
  const { moves } = entry;
  return {
    ...entry,
    actor: findDecidingMember(moves),
    args: toJsonCell(entry.args),
    proposed_args: toJsonCell(entry.proposedArgs),
    bound_args: toJsonCell(entry.boundArgs ?? null),
    started_at: moves.find(({ state }) => state === 'running')?.at,
    ended_at: entry.expiresAt ? null : moves.at(-1)?.at,
    moves: toJsonCell(moves),
    partial: toJsonCell(entry.partial),
    preview: toJsonCell(entry.preview),
    preview_of: entry.previewOf,
  };
}

const sanitizeCell = (text: string) =>
  (text.length > MAX_CELL_LENGTH
    ? `${text.slice(0, MAX_CELL_LENGTH)} [cut; the JSON Lines export has it all]`
    : text
  )
    // Some spreadsheets drop NUL or trim whitespace, which would expose a formula prefix.
    .replaceAll('\0', '\ufffd')
    .replace(/^\s+[=+\-@]/, "'$&");

/** Formats audit entries as CSV with a header row, escaping values that a spreadsheet would evaluate. */
export async function* formatCsv(pages: AsyncIterable<AuditEntry[]>): AsyncGenerator<string> {
  const options = {
    columns: COLUMNS,
    record_delimiter: 'windows',
    escape_formulas: true,
    quoted_string: true,
    cast: { string: sanitizeCell },
  };
  // Without a byte order mark, Excel assumes a legacy encoding.
  yield stringify([], { ...options, header: true, bom: true });
  for await (const page of pages) yield stringify(page.map(toCsvRow), options);
}

export async function* formatJsonLines(pages: AsyncIterable<unknown[]>): AsyncGenerator<string> {
  for await (const page of pages) yield page.map((record) => `${stringifyExact(record)}\n`).join('');
}
