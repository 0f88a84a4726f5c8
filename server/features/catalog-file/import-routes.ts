// An imported tool stores a copy of its import's base URL and access settings. A file that changes those changes the copies.
import { isDeepStrictEqual } from 'node:util';
import type { ImportedApi } from '../../../protocol/admin/openapi.ts';
import { getOwnProperty, isObject, type JsonObject } from '../../../protocol/json.ts';
import type { HttpTool } from '../../../protocol/tools/http.ts';
import { Tool } from '../../../protocol/tools/tool.ts';
import { maskRecord } from '../../../tool-runtime/credentials/records.ts';
import type { Draft } from '../../catalog/draft.ts';
import { findCommonNames, omitCredentialParameters } from '../openapi-import/credential-parameters.ts';
import { findSharedBaseUrl, getCredentialContext } from '../openapi-import/imported-tools.ts';
import { findRecordedBaseUrl, moveToBaseUrl } from '../openapi-import/merge/merge-base.ts';
import { findAccessChange, pickAccessSettings } from '../openapi-import/merge/merge-tool.ts';
import { hasInlineCredential } from '../openapi-import/source-settings.ts';
import { formatNames } from './report.ts';

/** A tool of an import. */
interface Member {
  name: string;
  /** What the file says of the tool. */
  fields: JsonObject;
  stored: HttpTool | undefined;
  /** `stored` with `fields`, and with what it has taken from the import so far. */
  tool: HttpTool;
}

export interface ImportRoutes {
  /** By tool name, the fields to apply over those in the file. */
  overrides: Map<string, JsonObject>;
  notes: string[];
}

const ACCESS_KEYS = ['connection', 'runsOn', 'forwardToken'] as const;

const getBaseUrl = (api?: ImportedApi) => api?.baseUrl?.replace(/\/+$/, '');

/** Omits a tool whose fields are invalid, since applying it reports the error. */
function listMembers({ current }: Draft, api: ImportedApi, fileTools: JsonObject): Member[] {
  return Object.keys(api.tools).flatMap((name) => {
    const fields = getOwnProperty(fileTools, name) ?? {};
    const stored = current.tools.get(name);
    if (!isObject(fields) || (stored && stored.kind !== 'http')) return [];
    const tool = Object.hasOwn(fileTools, name) ? Tool.safeParse({ ...stored, ...fields }).data : stored;
    return tool?.kind === 'http' ? { name, fields, stored, tool } : [];
  });
}

/** Moves the URL of each member that has no base URL of its own. Returns the import's records for the new URLs. */
function moveMembers({ base }: Draft, source: string, api: ImportedApi, members: Member[]) {
  const records = { ...api.tools };
  const baseUrl = getBaseUrl(api);
  if (baseUrl === undefined) return records;
  // The digests in an export show which part of a URL was the base URL on the exporting installation.
  const exportedBaseUrls = members.flatMap(({ name, fields, tool }) =>
    fields.request ? (findRecordedBaseUrl(tool, records[name]!) ?? []) : [],
  );
  const exportedBase = exportedBaseUrls.length > 0 &&
    !exportedBaseUrls.includes(baseUrl) && { sharedBaseUrl: exportedBaseUrls[0]!, hasBaseUrlOption: false };
  const storedBase = baseUrl !== getBaseUrl(base.apis.get(source)) && findSharedBaseUrl(base, source);
  for (const member of members) {
    const { name, fields, tool } = member;
    const previousBase = fields.request ? exportedBase : storedBase;
    const moved = previousBase && moveToBaseUrl({ tool, record: records[name]!, ...previousBase }, baseUrl);
    if (!moved || moved.tool.request.url === tool.request.url) continue;
    member.tool = moved.tool;
    records[name] = moved.record;
  }
  return records;
}

/** Gives each member the access settings of `api`, unless the file or an earlier edit gives it its own. */
function inheritAccess({ base, current }: Draft, source: string, api: ImportedApi, members: Member[]): void {
  const previous = base.apis.get(source);
  const commonNames = findCommonNames(members.map(({ tool }) => tool));
  const boundNames = Object.keys(api.boundArguments ?? {});
  for (const member of members) {
    const { fields, stored } = member;
    // An export omits each value that equals the import's.
    const isExported = fields.kind === 'http' && fields.source === source;
    const inheritedKeys = ACCESS_KEYS.filter(
      (key) => !(key in fields) && (isExported || (previous && stored?.[key] === previous[key])),
    );
    const access = pickAccessSettings(Object.fromEntries(inheritedKeys.map((key) => [key, api[key]])));
    member.tool = { ...member.tool, ...access };
    if (fields.request || !stored || getCredentialContext(current, stored).hasCredential) continue;
    const context = { ...getCredentialContext(current, member.tool), commonNames, boundNames };
    if (context.hasCredential) member.tool = omitCredentialParameters(member.tool, context).tool;
  }
}

/** The fields in which the member's tool differs from `before`. */
function getOverrides({ fields, tool }: Member, before: JsonObject): JsonObject {
  // Masked, so that a stored inline credential can't follow the URL to another origin.
  const request = fields.request ? tool.request : maskRecord('tools', tool).request;
  const changedEntries = Object.entries(tool).filter(
    ([key, value]) => !isDeepStrictEqual(before[key], value),
  );
  return Object.fromEntries(changedEntries.map(([key, value]) => [key, key === 'request' ? request : value]));
}

/** Names the members that differ from the import in a field of `apiFields`, which is the import's entry in the file. */
function describeExceptions(source: string, api: ImportedApi, apiFields: JsonObject, members: Member[]) {
  const baseUrls = [api, maskRecord('apis', { ...api, tools: {} })].map(getBaseUrl);
  const isException = ({ tool }: Member, key: 'baseUrl' | (typeof ACCESS_KEYS)[number]) =>
    key === 'baseUrl'
      ? api.baseUrl !== null && !baseUrls.some((baseUrl) => tool.request.url.startsWith(`${baseUrl}/`))
      : tool[key] !== api[key];
  return (['baseUrl', ...ACCESS_KEYS] as const).flatMap((key) => {
    const names = members.filter((member) => isException(member, key)).map(({ name }) => name);
    const toolField = key === 'baseUrl' ? 'request.url' : key;
    return key in apiFields && names.length
      ? `apis.${source}.${key} does not apply to these tools, which have their own ${toolField}: ${formatNames(names)}.`
      : [];
  });
}

/**
 * Returns what the tools of the import `source` take from it, and updates its digests to match. `draft` must have the
 * file's imports, and none of its tools yet.
 */
export function stageImportRoutes(
  draft: Draft,
  source: string,
  apiFields: JsonObject,
  fileTools: JsonObject,
): ImportRoutes {
  const api = draft.current.apis.get(source)!;
  const members = listMembers(draft, api, fileTools);
  const originalTools = members.map(({ tool }) => tool);
  draft.put('apis', source, { ...api, tools: moveMembers(draft, source, api, members) });
  inheritAccess(draft, source, api, members);

  const notes = describeExceptions(source, api, apiFields, members);
  if (apiFields.baseUrl === null && draft.base.apis.get(source)?.baseUrl)
    notes.push(`apis.${source}.baseUrl is cleared. Import again to move its tools to the document’s server.`);
  const previous = draft.base.apis.get(source);
  const gainsCredential = !!previous && !hasInlineCredential(previous) && hasInlineCredential(api);
  const disabledMembers = members.filter(
    ({ fields, tool }, index) =>
      tool.enabled &&
      !('enabled' in fields) &&
      findAccessChange(originalTools[index]!, tool, gainsCredential),
  );
  for (const member of disabledMembers) member.tool = { ...member.tool, enabled: false };
  if (disabledMembers.length)
    notes.push(
      `apis.${source} gives these tools a new credential, or sends the visitor’s token to a new origin, so they are turned off. To keep one on, write "enabled: true" for it: ${formatNames(disabledMembers.map(({ name }) => name))}.`,
    );
  const overrides = members
    .map((member, index) => [member.name, getOverrides(member, originalTools[index]!)] as const)
    .filter(([, fields]) => Object.keys(fields).length);
  return { overrides: new Map(overrides), notes };
}
