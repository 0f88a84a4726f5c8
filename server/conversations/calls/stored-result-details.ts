// Maps between `ResultDetails` and its JSON in `calls.data`.
import type { Omission, ResultFacts } from '../../../protocol/calls.ts';
import type { AllKeys } from '../../platform/database/stored-json.ts';
import type { ResultDetails } from './call.ts';

/** Its keys are frozen. The widget protocol fixes those of `ResultFacts` and `Omission`. */
export interface StoredResultDetails {
  facts: ResultFacts;
  reduction?: { empty?: boolean; repeats?: boolean; omissions: Omission[] };
  list?: { path: string; count: number };
  notes: string;
  modelData?: string;
}

export function parseResultDetails({
  facts,
  reduction,
  list,
  notes,
  modelData,
}: StoredResultDetails): AllKeys<ResultDetails> {
  return {
    facts,
    reduction: reduction && {
      lacksEmptyFields: reduction.empty,
      hasAbbreviations: reduction.repeats,
      omissions: reduction.omissions,
    },
    mainList: list && { path: list.path, count: list.count },
    modelNotes: notes,
    modelData,
  };
}

export function serializeResultDetails({
  facts,
  reduction,
  mainList,
  modelNotes,
  modelData,
}: ResultDetails): AllKeys<StoredResultDetails> {
  return {
    facts,
    reduction: reduction && {
      empty: reduction.lacksEmptyFields,
      repeats: reduction.hasAbbreviations,
      omissions: reduction.omissions,
    },
    list: mainList && { path: mainList.path, count: mainList.count },
    notes: modelNotes,
    modelData,
  };
}
