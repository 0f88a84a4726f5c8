// Decisions about credentials that are written inline in a request, outside a connection.
import { getDefaultRunsOn } from '../../../protocol/tools/remote.ts';
import {
  findCredentials,
  findMovableCredential,
  findPublicValues,
} from '../../../tool-runtime/credentials/records.ts';
import { MASK } from '../../../tool-runtime/relay/mask.ts';
import type { Route } from './route-values.ts';

/** An HTTP tool, an MCP server or an import, as stored or as a form holds it. */
export type RequestRecord = Route & { publicValues?: string[] } & (
    { request: { url: string } } | { url: string; listUrl?: string | null } | { baseUrl: string | null }
  );

export const getCollection = (record: RequestRecord): 'tools' | 'mcpServers' | 'apis' =>
  'request' in record ? 'tools' : 'baseUrl' in record ? 'apis' : 'mcpServers';

export function isBrowserRun(record: RequestRecord): boolean {
  const url = 'request' in record ? record.request.url : 'baseUrl' in record ? record.baseUrl : record.url;
  // Without a base URL, the import's document decides.
  return (record.runsOn ?? (url !== null && getDefaultRunsOn(url))) === 'browser';
}

/** Whether `record` has a newly typed credential that saving should move into a connection. */
export function shouldMoveOnSave(record: RequestRecord): boolean {
  const credential = findMovableCredential(getCollection(record), record);
  return !!credential && !credential.value.includes(MASK) && !isBrowserRun(record);
}

/** The fields of `record` that hold an unmasked credential. A header or a query pair counts as its whole list. */
export const listTypedCredentialFields = (collection: 'tools' | 'apis', record: object): string[] =>
  findCredentials(collection, record)
    .filter(({ value }) => value !== MASK)
    .map(({ field }) => field.split('.', 2).join('.'));

/** The `publicValues` that `record` still uses, so that a removed value leaves the record entirely. */
export const listUsedPublicValues = (record: RequestRecord): string[] => [
  ...new Set(findPublicValues(getCollection(record), record).map(({ decodedValue }) => decodedValue)),
];
