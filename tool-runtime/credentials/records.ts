// Inline credentials: those typed into a catalog record instead of a connection. They are write-only.
import { isObject, getOwnProperty, type JsonObject } from '../../protocol/json.ts';
import { MASK } from '../relay/mask.ts';
import { hasPlaceholder, type UrlKind } from './detect.ts';
import {
  getUrlOrigin,
  mapPairSlots,
  mapRequestSlots,
  mapUrlSlots,
  type Slot,
  type SlotMapper,
} from './slots.ts';

interface UrlFields {
  [field: string]: UrlKind | UrlFields;
}

/** The URL fields of each collection. In `tools`, `url` is that of an MCP tool. */
const URL_FIELDS: Record<string, UrlFields> = {
  settings: {
    model: { url: 'api' },
    fallbackModel: { url: 'api' },
    identity: { jwksUrl: 'api' },
    mcp: { authorizationServer: 'api' },
  },
  tools: { url: 'mcp' },
  mcpServers: { url: 'mcp', listUrl: 'mcp' },
  webhooks: { url: 'webhook' },
  apis: { url: 'api', baseUrl: 'api' },
};

function mapUrlFields(record: JsonObject, fields: UrlFields, mapSlot: SlotMapper, prefix = ''): JsonObject {
  const mapped = { ...record };
  for (const [field, kind] of Object.entries(fields)) {
    const value = record[field];
    if (typeof kind === 'string' && typeof value === 'string')
      mapped[field] = mapUrlSlots(value, prefix + field, kind, mapSlot);
    else if (typeof kind === 'object' && isObject(value))
      mapped[field] = mapUrlFields(value, kind, mapSlot, `${prefix}${field}.`);
  }
  return mapped;
}

/** Maps the `headers` and `boundArguments` of an import, of an MCP server, or of a tool that inherits them. */
function mapSourceSettingSlots(collection: string, record: JsonObject, mapSlot: SlotMapper): JsonObject {
  const { headers, boundArguments } = record;
  // An import's `url` is that of its document.
  const url = collection === 'apis' ? (record.baseUrl ?? record.credentialOrigin) : record.url;
  const origin = typeof url === 'string' ? getUrlOrigin(url) : '';
  return {
    ...(isObject(headers) && {
      headers: mapPairSlots(headers, { field: 'headers', in: 'header', origin }, mapSlot),
    }),
    ...(isObject(boundArguments) && {
      boundArguments: mapPairSlots(boundArguments, { field: 'boundArguments', in: 'body', origin }, mapSlot),
    }),
  };
}

/** Returns a copy of `record` with each slot replaced. A value of any other collection or type is returned as it is. */
export function mapRecordSlots<Value>(collection: string, record: Value, mapSlot: SlotMapper): Value {
  const urlFields = getOwnProperty(URL_FIELDS, collection);
  if (!urlFields || !isObject(record)) return record;
  const publicValues: unknown[] = Array.isArray(record.publicValues) ? record.publicValues : [];
  const mapWithPublicValues: SlotMapper = (slot) =>
    mapSlot(publicValues.includes(slot.decodedValue) ? { ...slot, isCredential: false } : slot);
  const mapped = mapUrlFields(record, urlFields, mapWithPublicValues);
  if (isObject(record.request)) mapped.request = mapRequestSlots(record.request, mapWithPublicValues);
  if (record.headers || record.boundArguments)
    Object.assign(mapped, mapSourceSettingSlots(collection, record, mapWithPublicValues));
  return mapped as Value;
}

/** The inline credentials of `record`, masked ones included: headers first, then the query, the URL and the body. */
export function findCredentials(collection: string, record: unknown): Slot[] {
  const credentials: Slot[] = [];
  mapRecordSlots(collection, record, (slot) => {
    if (slot.isCredential || slot.value === MASK) credentials.push(slot);
    return slot.value;
  });
  return credentials;
}

/** The values that would count as credentials if the `publicValues` of `record` did not list them. */
export const findPublicValues = (collection: string, record: { publicValues?: string[] }): Slot[] =>
  findCredentials(collection, { ...record, publicValues: [] }).filter(
    (slot) => slot.value !== MASK && record.publicValues?.includes(slot.decodedValue),
  );

/** Returns `record` with each inline credential masked. It accepts any collection and value, and is idempotent. */
export const maskRecord = <Value>(collection: string, record: Value): Value =>
  mapRecordSlots(collection, record, (slot) => (slot.isCredential ? MASK : slot.value));

/** The first inline credential that a connection can send in the same way, if `record` can take a connection. */
export function findMovableCredential(
  collection: 'tools' | 'mcpServers' | 'apis',
  record: { connection?: string | null; forwardToken?: boolean; listUrl?: string | null },
): Slot | undefined {
  if (collection === 'apis' || record.connection || record.forwardToken || record.listUrl) return undefined;
  return findCredentials(collection, record).find(
    ({ origin, in: location, name, value }) =>
      /^https?:\/\//.test(origin) &&
      (location === 'header' || location === 'query') &&
      name &&
      !hasPlaceholder(value),
  );
}
