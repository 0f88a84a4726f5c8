// Names the records that a call refers to. A wrong name is worse than none, so any doubt gives none.
import { truncateText } from '../../../protocol/display/truncate.ts';
import type { RecordName } from '../../../protocol/wire/call-details.ts';
import { describeCall, toCandidate, type CallFacts, type Candidate, type EarlierCall } from './candidates.ts';
import { isSecretField } from './field-values.ts';
import { normalizeKey } from './record-data.ts';
import { isRelativeKind, type KindIndex } from './record-kinds.ts';
import type { Reference } from './references.ts';
import type { ToolInvocation } from './resource.ts';
import { listResultRecords } from './result-records.ts';
import { hasScopeConflict, isSubscope } from './scope.ts';
import { maskUrlCredentials } from './url-credentials.ts';

const MAX_NAME_LENGTH = 100;
/** With more records to compare than this, no name is given. */
const MAX_CANDIDATES = 500;
/** These are unique only within a parent: each repository has an issue number 1. */
const LOCAL_ID_KEYS = new Set<string | undefined>(['number', 'iid', 'slug', 'key', 'code']);
/** A UUID, or an ID such as `inv_51be08d4`, which no other system or parent has too. */
const UNIQUE_ID = /^([a-z]+_(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{8,}|[\da-f]{8}(-?[\da-f]{4}){4,6})$/i;

/** Whether `candidate` is among the records that `reference`, an argument of `target`, can mean. */
function isInScope(reference: Reference, target: CallFacts, candidate: Candidate, kinds: KindIndex): boolean {
  const { source, fieldScope, fields } = candidate;
  const isLocalId = LOCAL_ID_KEYS.has(reference.idKey);
  if (!isLocalId && UNIQUE_ID.test(reference.id)) return true;
  if (source.system !== target.system) return false;
  const url = typeof fields.url === 'string' ? fields.url.replace(/\/$/, '') : '';
  if (reference.urlSuffix && url.endsWith(reference.urlSuffix)) return true;
  if (kinds.isAmbiguous(reference.kind) && source.namespace !== target.namespace) return false;

  const targetScope = new Map([...target.argumentScope, ...reference.scope]);
  const sourceScope = new Map([...source.argumentScope, ...candidate.scope]);
  targetScope.delete(reference.kind);
  if (hasScopeConflict(targetScope, sourceScope) || hasScopeConflict(targetScope, fieldScope)) return false;
  // A search across repositories doesn't say whose label it embeds.
  if (candidate.isNested && targetScope.size && !sourceScope.size) return false;
  const knownScope = new Map([...fieldScope, ...sourceScope]);
  const isFromTargetScope = isSubscope(candidate.scope, targetScope);
  if (isLocalId) return !candidate.isNested && isFromTargetScope && isSubscope(targetScope, knownScope);
  if (isRelativeKind(reference.kind)) return isFromTargetScope && isSubscope(reference.scope, knownScope);
  return isFromTargetScope || isSubscope(reference.scope, candidate.scope);
}

/** Whether `name` may be the model's own words, or belong to another kind of record than it seems to. */
function isUnverified({ source, isNested }: Candidate, id: string, name: string): boolean {
  const isNameEchoed = source.argumentValues.has(name);
  if (isNameEchoed && source.argumentValues.has(id)) return true;
  // `add_label` may return the issue. A created record is recognized by the name that it was given.
  const isOwnRecord = !source.isWrite || isNameEchoed || (source.operation === 'update' && !source.isList);
  return !isNested && !isOwnRecord;
}

/** Whether `call` gave `candidate` another name. Its result may not say so. */
function isRenamedBy(call: CallFacts, { kind, ids }: Candidate, [nameKey, name]: [string, string]): boolean {
  if (!call.isWrite || !ids.values().some((id) => call.argumentValues.has(id))) return false;
  if (call.isRename) return true;
  const isSameKind = kind === call.noun || kind.endsWith(` ${call.noun}`);
  return isSameKind && (call.argumentsByKey.get(normalizeKey(nameKey)) ?? name) !== name;
}

/** Without an ID key, as in `milestone: 3`, the argument can be the record's ID or its number. */
function listComparedIds({ ids, fields }: Candidate, idKey: string | undefined): (string | undefined)[] {
  if (idKey) return [ids.get(idKey)];
  return Number.isInteger(fields.number) ? [ids.get('id'), ids.get('number')] : [ids.get('id')];
}

/** Returns the name on which `matches` agree. `sources` is newest first. */
function selectName(
  { id, idKey }: Reference,
  matches: Candidate[],
  sources: CallFacts[],
): Omit<RecordName, 'path'> | undefined {
  const recordIds = new Set(matches.flatMap(({ ids }) => ids.get('id') ?? []));
  if (recordIds.size > 1 || matches.some((match) => new Set(listComparedIds(match, idKey)).size > 1))
    return undefined;
  const namedMatches = matches.filter(
    (match) => match.nameField && !isUnverified(match, id, match.nameField[1]),
  );
  const [newestMatch] = namedMatches;
  if (!newestMatch?.nameField) return undefined;
  const { nameField } = newestMatch;
  const [, name] = nameField;
  if (
    name === id ||
    isSecretField(...nameField) ||
    namedMatches.some((match) => match.nameField?.[1] !== name)
  )
    return undefined;
  const laterCalls = sources.slice(0, sources.indexOf(newestMatch.source));
  if (laterCalls.some((call) => isRenamedBy(call, newestMatch, nameField))) return undefined;
  return {
    name: maskUrlCredentials(truncateText(name.trim(), MAX_NAME_LENGTH)).replace(/\s+/g, ' '),
    ...(namedMatches.every(({ source }) => source.isFromBrowser) && { isFromBrowser: true }),
  };
}

/** Returns a name for each of `references` that exactly one record matches. `earlierCalls` is newest first. */
export function matchRecordNames(
  call: ToolInvocation,
  references: Reference[],
  earlierCalls: EarlierCall[],
  kinds: KindIndex,
): RecordName[] {
  const recordsByCall = earlierCalls.map((earlierCall) =>
    listResultRecords(earlierCall, earlierCall.data, references, kinds),
  );
  const recordCount = recordsByCall.reduce((sum, { length }) => sum + length, 0);
  if (!recordCount || recordCount > MAX_CANDIDATES) return [];
  const target = describeCall(call);
  const sources = earlierCalls.map(describeCall);
  const candidates = recordsByCall.flatMap((records, index) =>
    records.map((record) => toCandidate(record, sources[index]!)),
  );

  function findName(reference: Reference): ReturnType<typeof selectName> {
    const matches = candidates.filter(
      (candidate) =>
        candidate.kind === reference.kind &&
        listComparedIds(candidate, reference.idKey).includes(reference.id) &&
        isInScope(reference, target, candidate, kinds),
    );
    return selectName(reference, matches, sources);
  }

  // A list may repeat one ID.
  const names = new Map<string, ReturnType<typeof selectName>>();
  return references.flatMap((reference) => {
    const { path, kind, idKey, id, urlSuffix } = reference;
    const name = names.getOrInsertComputed(JSON.stringify([kind, idKey, id, urlSuffix]), () =>
      findName(reference),
    );
    return name ? { path, ...name } : [];
  });
}
