// The text of a result for a model: notes on what the data is and lacks, then the data.
import type { CallOutcome, Omission, ResultFacts } from '../calls.ts';
import { formatStatusLine } from './status-line.ts';
import type { JsonObject } from '../json.ts';
import { MAX_RESULT_LENGTH, MAX_STORED_RESULT_LENGTH } from '../limits.ts';
import type { ToolKind } from '../policy.ts';
import { fitResult, isReduced, type FittedResult, type Reduction } from './fit-result.ts';
import { findMainCollection } from './json-tree.ts';
import { limitOutcome } from './limit-outcome.ts';
import { MAX_PATH_LENGTH } from './omissions.ts';
import { parseJsonTree } from './parse-json-tree.ts';

export const READ_RESULT_TOOL_NAME = 'read-result';

/** The call that reads a stored result. */
export interface ResultReader {
  toolName: string;
  args: JsonObject;
}

/** An omission in a part of a result, which starts after `offset` items or characters. */
export type PagedOmission = Omission & { offset?: number };

const MAX_DESCRIBED_OMISSIONS = 3;

/** `seq` is that of the call in its conversation. */
export const getChatReader = (seq: number): ResultReader => ({
  toolName: READ_RESULT_TOOL_NAME,
  args: { result: seq },
});

export const formatReadCall = ({ toolName, args }: ResultReader, selection?: JsonObject): string =>
  `call ${toolName} with ${JSON.stringify({ ...args, ...selection })}`;

/** `storedOmission` is what the stored data itself lacks at the same path. */
function describeOmission(
  { path, unit, keptCount, totalCount, offset = 0 }: PagedOmission,
  storedOmission: Omission | undefined,
  reader: ResultReader | undefined,
  fields?: string[],
): string {
  const location = path && ` of ${JSON.stringify(path.slice(0, MAX_PATH_LENGTH))}`;
  const count = `Showing ${keptCount} of ${storedOmission?.totalCount ?? totalCount} ${unit}${location}`;
  const summary = offset ? `${count}, after the first ${offset}.` : `${count}.`;
  const end = offset + keptCount;
  if (end >= (storedOmission?.totalCount ?? totalCount)) return summary;
  if (!reader || end >= totalCount || path.length > MAX_PATH_LENGTH)
    return `${summary} The rest was not kept: narrow the request to get it.`;
  if (unit === 'fields') return `${summary} For others, ${formatReadCall(reader, { path })} and "fields".`;
  return `${summary} For more, ${formatReadCall(reader, { path: path || undefined, fields, offset: end })}.`;
}

/**
 * Says what `reduction` left out of the stored data, and how to read it.
 * @param storedOmissions What the stored data lacks, which no read can give.
 * @param reader Undefined if the data was not stored.
 * @param selection The fields that were picked from the list at a path, which a further read repeats.
 */
export function describeReduction(
  { lacksEmptyFields, hasAbbreviations, omissions }: Reduction & { omissions: PagedOmission[] },
  storedOmissions: Omission[],
  reader: ResultReader | undefined,
  selection?: { path: string; fields: string[] },
): string[] {
  const findStoredOmission = ({ path }: Omission) => storedOmissions.find((stored) => stored.path === path);
  const notes = [
    ...omissions.map((omission) =>
      describeOmission(
        omission,
        findStoredOmission(omission),
        reader,
        omission.path === selection?.path ? selection.fields : undefined,
      ),
    ),
    ...storedOmissions
      .filter((stored) => !omissions.some(({ path }) => path === stored.path))
      .map((stored) => describeOmission(stored, undefined, undefined)),
  ];
  return [
    ...notes.slice(0, MAX_DESCRIBED_OMISSIONS),
    notes.length > MAX_DESCRIBED_OMISSIONS && 'Further parts are shortened too.',
    lacksEmptyFields && 'Empty fields are left out.',
    hasAbbreviations && 'A nested record that repeats is whole only the first time.',
  ].filter((note) => typeof note === 'string');
}

function describeNextPage({ args }: NonNullable<ResultFacts['nextPage']>): string {
  return args
    ? `The API has a further page. To get it, call the tool again and set ${JSON.stringify(args)}.`
    : 'The API has a further page, which no argument of this tool selects. Narrow the request if you can.';
}

/** The items in the main list of `data`, without those that it lacks. Undefined if it has no list. */
export function countItems(data: string): { path: string; count: number } | undefined {
  const tree = parseJsonTree(data);
  const collection = tree && findMainCollection(tree);
  return collection ? { path: collection.path, count: collection.node.children.length } : undefined;
}

function describeTotal(totalCount: number, data: string): string {
  const count = countItems(data)?.count ?? Infinity;
  return count <= totalCount
    ? `This is ${count} of ${totalCount} items that the API reports in all.`
    : `The API reports ${totalCount} items in all.`;
}

/** Returns the lines that precede the data of `fitted` for a model, or `''` if it needs none. */
export function describeResult(
  fitted: FittedResult,
  facts: ResultFacts,
  kind: ToolKind,
  reader: ResultReader | undefined,
): string {
  const { httpStatus, remark, partialErrors, totalCount, nextPage, isTruncated, omissions = [] } = facts;
  const isTotalStated =
    fitted.omissions[0]?.unit === 'items' && fitted.omissions[0].totalCount === totalCount;
  return [
    httpStatus && formatStatusLine(kind, httpStatus),
    remark,
    partialErrors?.length &&
      `The result is partial. Errors reported with it: ${JSON.stringify(partialErrors)}`,
    isTruncated && 'The reply was too large and its end is missing, so it has more than is counted here.',
    ...describeReduction(fitted, omissions, reader),
    totalCount !== undefined && !isTotalStated && describeTotal(totalCount, fitted.text),
    nextPage && describeNextPage(nextPage),
  ]
    .filter(Boolean)
    .join('\n');
}

/** Undefined if there are neither notes nor data. */
export const joinModelText = (notes: string | undefined, data: string | undefined): string | undefined =>
  notes ? [notes, data].filter(Boolean).join('\n') : data;

/** Returns what a model would get for `outcome`, for a test or a preview that stores no call. */
export function previewModelText(
  outcome: CallOutcome,
  kind: ToolKind,
  budget = MAX_RESULT_LENGTH,
): string | undefined {
  const { result, facts = {} } = limitOutcome(outcome, MAX_STORED_RESULT_LENGTH);
  const fitted = fitResult(result ?? '', budget);
  const notes = describeResult(fitted, facts, kind, isReduced(fitted) ? getChatReader(1) : undefined);
  return joinModelText(notes, result && fitted.text);
}
