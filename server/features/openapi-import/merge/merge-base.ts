// Finds out what the last import made of a tool, from the digests in its record.
import type { ImportedToolRecord } from '../../../../protocol/admin/openapi.ts';
import type { HttpTool } from '../../../../protocol/tools/http.ts';
import { getBaseUrlOf, listUrlPrefixes, parseOperationKey } from './operation-paths.ts';
import {
  computeFieldDigests,
  computeGroupDigest,
  createBaseMatcher,
  getGroupDigest,
  replaceFieldDigest,
  type BaseMatcher,
} from './digests.ts';
import { getFieldKey, splitRequest, type RequestField, type RequestFields } from './request-fields.ts';

export interface StoredTool {
  tool: HttpTool;
  record: ImportedToolRecord;
  /** The base URL that most tools of the import had before this change. */
  sharedBaseUrl: string;
  /** Whether `sharedBaseUrl` is the import's `baseUrl` option. */
  hasBaseUrlOption: boolean;
}

export interface MergeBase {
  /** The fields of the stored tool. */
  current: RequestFields;
  matchesBase: BaseMatcher;
  /** False if the document's changes can't be told from the owner's. All then count as the owner's. */
  isExact: boolean;
}

const hasImportedRequest = (tool: HttpTool, { digest }: ImportedToolRecord) =>
  computeGroupDigest(tool, 'request') === getGroupDigest(digest, 'request');

const BASE_URL_KEY = getFieldKey('baseUrl');

const createBaseUrlField = (value: string): RequestField => ({ kind: 'baseUrl', name: '', value });

const findImportedBaseUrl = ({ request }: HttpTool, matchesBase: BaseMatcher) =>
  listUrlPrefixes(request.url).findLast((prefix) => matchesBase(BASE_URL_KEY, createBaseUrlField(prefix)));

/** The base URL with which `tool` was imported, if the digests in `record` prove that its URL still starts with it. */
export function findRecordedBaseUrl(tool: HttpTool, record: ImportedToolRecord): string | undefined {
  if (hasImportedRequest(tool, record)) return getBaseUrlOf(tool.request.url, record.operation);
  return findImportedBaseUrl(tool, createBaseMatcher(record.fieldDigests ?? ''));
}

/** A catalog file may put another environment's host in the import and its tools, and leave the digests as they were. */
function createMatcher({ sharedBaseUrl, hasBaseUrlOption }: StoredTool, fieldDigests: string): BaseMatcher {
  const matchesDigest = createBaseMatcher(fieldDigests);
  return (key, field) =>
    matchesDigest(key, field) || (hasBaseUrlOption && key === BASE_URL_KEY && field?.value === sharedBaseUrl);
}

/** A record without `fieldDigests` has one digest for the whole request, against which a guess can be checked. */
function guessBase({ tool, record, sharedBaseUrl }: StoredTool, converted: HttpTool) {
  const { method, path } = parseOperationKey(record.operation);
  const createGuess = (baseUrl: string) => {
    const request = { ...converted.request, method, url: baseUrl + path } as HttpTool['request'];
    return { baseUrl, tool: { ...converted, request } };
  };
  const exactGuess = [
    sharedBaseUrl,
    ...[tool, converted].flatMap(({ request }) => listUrlPrefixes(request.url)),
  ]
    .map(createGuess)
    .find((guess) => hasImportedRequest(guess.tool, record));
  return { ...(exactGuess ?? createGuess(sharedBaseUrl)), isExact: !!exactGuess };
}

/** @param converted The operation as the document has it now, with its credential parameters. */
export function findMergeBase(stored: StoredTool, converted: HttpTool): MergeBase {
  const { tool, record } = stored;
  const ownBaseUrl = getBaseUrlOf(tool.request.url, record.operation);
  if (hasImportedRequest(tool, record)) {
    const current = splitRequest(tool, ownBaseUrl);
    return { current, matchesBase: (key, field) => current.get(key) === field, isExact: true };
  }

  let { fieldDigests } = record;
  let isExact = true;
  if (fieldDigests === undefined) {
    const guess = guessBase(stored, converted);
    fieldDigests = computeFieldDigests(splitRequest(guess.tool, guess.baseUrl));
    isExact = guess.isExact;
  }
  const matchesBase = createMatcher(stored, fieldDigests);
  const baseUrl = findImportedBaseUrl(tool, matchesBase) ?? ownBaseUrl;
  return { current: splitRequest(tool, baseUrl), matchesBase, isExact };
}

/**
 * Returns the tool and its record as if the last import had had `baseUrl`, or undefined if the owner has given the tool
 * a base URL of its own.
 */
export function moveToBaseUrl(stored: StoredTool, baseUrl: string): StoredTool | undefined {
  const { tool, record, sharedBaseUrl } = stored;
  const { url } = tool.request;
  const ownBaseUrl = getBaseUrlOf(url, record.operation);
  const fieldDigests =
    record.fieldDigests ??
    (hasImportedRequest(tool, record) ? computeFieldDigests(splitRequest(tool, ownBaseUrl)) : undefined);
  const importedBaseUrl = fieldDigests
    ? findImportedBaseUrl(tool, createMatcher(stored, fieldDigests))
    : listUrlPrefixes(url).find((prefix) => prefix === sharedBaseUrl);
  if (importedBaseUrl === undefined && ownBaseUrl !== baseUrl) return undefined;
  return {
    ...stored,
    tool: {
      ...tool,
      request: { ...tool.request, url: baseUrl + url.slice((importedBaseUrl ?? baseUrl).length) },
    },
    record: fieldDigests
      ? {
          ...record,
          fieldDigests: replaceFieldDigest(fieldDigests, BASE_URL_KEY, createBaseUrlField(baseUrl)),
        }
      : record,
  };
}
