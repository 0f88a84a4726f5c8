import {
  listOpenCallsBefore,
  listRows,
  listRowsBefore,
  MAX_INTEGER_COLUMN,
  splitByBytes,
  sumBytes,
  type RowSummary,
} from '../../conversations/transcript.ts';
import type { Database } from '../../platform/database/engine.ts';

/** The rows that bring a client up to date. */
export interface CatchUpPlan {
  /** One page for each `sync` event. There is at least one, which may be empty. */
  pages: RowSummary[][];
  /** Set if the client must replace its transcript, as in the `sync` event. */
  more?: number;
}

/** Beyond either limit, replacing the transcript is cheaper than sending the changes. */
const MAX_CHANGED_REVISIONS = 500;
const MAX_CHANGED_BYTES = 1_000_000;
/** The number of sequence numbers in a replaced transcript. Older open calls are sent too. */
const INITIAL_PAGE_SIZE = 24;

/** @param clientRev The revision that the client has, or undefined if it has no transcript. */
export async function planCatchUp(
  db: Database,
  { id, rev, lastSeq }: { id: string; rev: number; lastSeq: number },
  clientRev: number | undefined,
): Promise<CatchUpPlan> {
  if (clientRev === rev) return { pages: [[]] };
  if (rev === 0) return { pages: [[]], more: 0 };

  if (clientRev !== undefined && clientRev < rev && rev - clientRev <= MAX_CHANGED_REVISIONS) {
    // A row that changes concurrently gets a later revision, so the range has no upper bound.
    const changedRows = await listRows(db, id, 'rev', clientRev + 1, MAX_INTEGER_COLUMN);
    if (sumBytes(changedRows) <= MAX_CHANGED_BYTES)
      return { pages: changedRows.length ? splitByBytes(changedRows) : [[]] };
  }
  const { rows, more } = await listRowsBefore(db, id, lastSeq + 1, { size: INITIAL_PAGE_SIZE });
  const olderOpenCalls = more ? await listOpenCallsBefore(db, id, more) : [];
  return { pages: [rows, ...splitByBytes(olderOpenCalls)], more };
}
