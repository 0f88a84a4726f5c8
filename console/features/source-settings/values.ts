import { getOwnProperty } from '../../../protocol/json.ts';
import { findRuleProblem } from '../../../protocol/tools/rule.ts';
import type { SourceSettings } from '../../../protocol/tools/source-settings.ts';
import { createFieldError } from '../../api/errors.ts';
import { parsePairRows, toPairRecord, toPairRows, type PairRow } from '../../forms/pair-rows.tsx';
import { formatRule, parseRule } from '../availability/rule-draft.ts';

/** `SourceSettings` as form fields. Drafts store these keys. */
export interface SourceSettingValues {
  /** JSON text, or empty. */
  rule: string;
  headers: PairRow[];
  boundArguments: PairRow[];
}

const toRows = (map: Record<string, unknown> | null | undefined): PairRow[] =>
  toPairRows(Object.entries(map ?? {}).map(([name, value]) => [name, String(value)]));

const toNullIfEmpty = <Map extends object>(map: Map): Map | null => (Object.keys(map).length ? map : null);

export const toSourceSettingValues = (saved: SourceSettings = {}): SourceSettingValues => ({
  rule: formatRule(saved.rule ?? null),
  headers: toRows(saved.headers),
  boundArguments: toRows(saved.boundArguments),
});

/** The fields that may hold a credential, without validation. */
export const toUnvalidatedSettings = ({ headers, boundArguments }: SourceSettingValues): SourceSettings => ({
  headers: toPairRecord(headers),
  boundArguments: toPairRecord(boundArguments),
});

/** Throws a field error for invalid `values`. An unchanged number or boolean of `saved` keeps its type. */
export function parseSourceSettings(values: SourceSettingValues, saved: SourceSettings = {}): SourceSettings {
  const { rule, error } = parseRule(values.rule, findRuleProblem);
  if (error) throw createFieldError('rule', error.message);
  const boundEntries = Object.entries(parsePairRows('boundArguments', values.boundArguments)).map(
    ([name, text]) => {
      const savedValue = getOwnProperty(saved.boundArguments ?? {}, name);
      return [name, savedValue !== undefined && String(savedValue) === text ? savedValue : text] as const;
    },
  );
  return {
    rule,
    headers: toNullIfEmpty(parsePairRows('headers', values.headers)),
    boundArguments: toNullIfEmpty(Object.fromEntries(boundEntries)),
  };
}
