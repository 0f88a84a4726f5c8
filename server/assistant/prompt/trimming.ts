// Decides what to leave out of a history that exceeds its budget. A trim frees half of the budget where it can, so
// that the new prefix stays cached for many requests.
import type { Part } from '../../conversations/entries.ts';
import { getContextLength } from './page-state.ts';
import type { Segment } from './segments.ts';
import { STUB_LENGTH } from './shortened-results.ts';

/** Added to each entry's length, so that a long run of short entries also exceeds the budget. */
export const ENTRY_OVERHEAD_CHARACTERS = 200;

/** The size of one entry, as the model is sent it. */
export interface EntrySize {
  seq: number;
  /** The sequence number of the request that first included the entry. */
  segmentSeq: number;
  isVisitorMessage: boolean;
  /** The characters that only dropping the entry removes. */
  fixedLength: number;
  resultLengths: number[];
}

export interface Trim {
  /** The visitor message at which the history starts. */
  startSeq?: number;
  /** See `RequestRecord`. */
  stubbedBeforeSeq?: number;
  maxResultLength?: number;
}

const sum = (numbers: number[]): number => numbers.reduce((total, value) => total + value, 0);
const getJsonLength = (value: object | undefined): number => (value ? JSON.stringify(value).length : 0);
const getPartLength = (part: Part): number =>
  (part.type === 'tool' ? part.name + part.input : part.text).length + getJsonLength(part.providerMetadata);
const getEntryLength = (size: EntrySize): number => size.fixedLength + sum(size.resultLengths);

/** Page contexts are not included. */
export function measureEntries(segments: Segment[]): EntrySize[] {
  return segments.flatMap(({ seq: segmentSeq, reply, results, inputs, updates, pageState }) => {
    const createSize = (seq: number, length: number, texts: string[] = []): EntrySize => ({
      seq,
      segmentSeq,
      isVisitorMessage: false,
      fixedLength: length + ENTRY_OVERHEAD_CHARACTERS,
      resultLengths: texts.map((text) => text.length),
    });
    const resultTexts = results.map(({ text }) => text);
    return [
      ...(reply ? [createSize(reply.seq, sum(reply.parts.map(getPartLength)), resultTexts)] : []),
      ...inputs.flatMap((entry) => {
        if (entry.type === 'visitor')
          return { ...createSize(entry.seq, entry.text.length), isVisitorMessage: true };
        return entry.type === 'update' ? [] : createSize(entry.seq, 0);
      }),
      ...updates.map(({ seq, summary, report }) => createSize(seq, summary.length, [report])),
      {
        ...createSize(segmentSeq, 0),
        fixedLength: getJsonLength(pageState && { ...pageState, context: undefined }),
      },
    ].sort((a, b) => a.seq - b.seq);
  });
}

export function sumEntryLengths(sizes: EntrySize[]): number {
  return sum(sizes.map(getEntryLength));
}

export function sumContextLengths(segments: Segment[]): number {
  return sum(segments.map(({ pageState }) => getContextLength(pageState)));
}

/** Returns the index of the first visitor message from which the rest fits in `maxLength`, or else of the last one. */
function findStartIndex(sizes: EntrySize[], maxLength: number): number {
  let remainingLength = sumEntryLengths(sizes);
  if (remainingLength <= maxLength) return 0;
  let startIndex = 0;
  for (const [index, size] of sizes.entries()) {
    if (size.isVisitorMessage) {
      startIndex = index;
      if (remainingLength <= maxLength) break;
    }
    remainingLength -= getEntryLength(size);
  }
  return startIndex;
}

function stubResults(size: EntrySize): EntrySize {
  return { ...size, resultLengths: size.resultLengths.map((length) => Math.min(length, STUB_LENGTH)) };
}

/** Returns the `stubbedBeforeSeq` that frees `excessLength`, or as much of it as the results before `requestSeq` can. */
function findStubEnd(sizes: EntrySize[], excessLength: number, requestSeq: number): number | undefined {
  let freedLength = 0;
  let stubbedBeforeSeq: number | undefined;
  for (const size of sizes) {
    if (freedLength >= excessLength || size.segmentSeq === requestSeq) break;
    const savedLength = getEntryLength(size) - getEntryLength(stubResults(size));
    if (savedLength) stubbedBeforeSeq = size.segmentSeq + 1;
    freedLength += savedLength;
  }
  return stubbedBeforeSeq;
}

/** Returns the largest limit on each of `lengths` under which they add up to `totalLength`, or undefined if they fit. */
function findLengthLimit(lengths: number[], totalLength: number): number | undefined {
  let remainingLength = totalLength;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(remainingLength / (lengths.length - index));
    if (length > share) return Math.max(0, share);
    remainingLength -= length;
  }
  return undefined;
}

/**
 * Plans the trim of a history that exceeds `maxLength`, for the request with the sequence number `requestSeq`. If the
 * last turn is short, whole turns are dropped. Otherwise old results become stubs first, and the results that the
 * model has not seen yet share what is left of the budget.
 */
export function planTrim(sizes: EntrySize[], maxLength: number, requestSeq: number): Trim {
  const targetLength = maxLength / 2;
  const getStartSeq = (index: number): number | undefined => (index ? sizes[index]?.seq : undefined);
  const turnIndex = findStartIndex(sizes, targetLength);
  if (sumEntryLengths(sizes.slice(turnIndex)) <= targetLength) return { startSeq: getStartSeq(turnIndex) };

  const stubbedBeforeSeq = findStubEnd(sizes, sumEntryLengths(sizes) - targetLength, requestSeq);
  const isNew = ({ segmentSeq }: EntrySize): boolean => segmentSeq === requestSeq;
  const stubbedSizes = sizes.map((size) =>
    size.segmentSeq < (stubbedBeforeSeq ?? 0) ? stubResults(size) : size,
  );
  // Earlier turns are kept beside large new results only while they are a small part of the budget.
  const oldSizes = stubbedSizes.map((size) => (isNew(size) ? { ...size, resultLengths: [] } : size));
  const fitsTarget = sumEntryLengths(stubbedSizes) <= targetLength;
  const startIndex = fitsTarget ? 0 : findStartIndex(oldSizes, targetLength / 2);
  const newResultLengths = sizes.slice(startIndex).flatMap((size) => (isNew(size) ? size.resultLengths : []));
  // The model needs some of each new result to make progress, even if the rest already fills the budget.
  const availableLength = Math.max(targetLength, maxLength - sumEntryLengths(oldSizes.slice(startIndex)));
  return {
    startSeq: getStartSeq(startIndex),
    stubbedBeforeSeq,
    maxResultLength: findLengthLimit(newResultLengths, availableLength),
  };
}
