// Combines a tool's record with the rule, headers and bound arguments of its import or MCP server.
import type { HttpTool } from '../../../protocol/tools/http.ts';
import type { RemoteTool } from '../../../protocol/tools/tool.ts';
import { findCredentials } from '../../../tool-runtime/credentials/records.ts';
import { getUrlOrigin, type Slot } from '../../../tool-runtime/credentials/slots.ts';
import { normalizeHeaderName } from '../../../tool-runtime/http/template/headers.ts';
import { listPlaceholders, splitUrlTemplate } from '../../../tool-runtime/http/template/placeholders.ts';
import type { ImportSource } from '../../catalog/import-source.ts';
import type { InheritingTool } from '../executors/remote-executor.ts';
import { getToolSchema, listToolArguments, normalizeArgumentName, omitArguments } from './argument-paths.ts';
import type { BoundArgument } from '../resolved-tool.ts';
import { scanPlaceholders } from '../../../tool-runtime/http/template/user-placeholders.ts';

export interface Inheritance {
  /** The record for the executor. Its schema still declares the bound arguments. */
  tool: InheritingTool;
  boundArguments: BoundArgument[];
  /** Every key of the source's `boundArguments`, normalized. */
  reservedNames: string[];
  /** The keys of `boundArguments` whose value is a credential. */
  secretNames: string[];
  /** The source's credentials that the tool would send. */
  credentials: Slot[];
  /** One of `credentials` that was entered for another origin than the tool's. */
  misroutedCredential?: Slot;
}

const credentialsByRecord = new WeakMap<object, Slot[]>();

export const getToolUrl = (tool: RemoteTool): string => (tool.kind === 'http' ? tool.request.url : tool.url);

/** Sets `headers`, and removes each argument that only filled a header which they replace. */
function replaceRequestHeaders(tool: HttpTool, headers: Record<string, string>): HttpTool {
  const names = new Set(Object.keys(headers).map(normalizeHeaderName));
  const { kept = [], replaced = [] } = Object.groupBy(Object.entries(tool.request.headers), ([name]) =>
    names.has(normalizeHeaderName(name)) ? 'replaced' : 'kept',
  );
  const request = { ...tool.request, headers: { ...Object.fromEntries(kept), ...headers } };
  if (!replaced.length) return { ...tool, request };
  const usedNames = new Set([
    ...listPlaceholders(splitUrlTemplate(request.url)),
    ...scanPlaceholders(request),
  ]);
  const unusedPaths = scanPlaceholders(replaced).flatMap((name) => (usedNames.has(name) ? [] : { name }));
  return { ...tool, request, parameters: [], inputSchema: omitArguments(getToolSchema(tool), unusedPaths) };
}

/** Lists the arguments of `tool` that `source` binds: by their own name, or by the name that the request gives them. */
export function listBoundArguments(tool: RemoteTool, { record }: ImportSource): BoundArgument[] {
  const entries = Object.entries(record.boundArguments ?? {}).map(([boundName, template]) => ({
    alias: normalizeArgumentName(boundName),
    boundName,
    template,
  }));
  if (!entries.length) return [];
  return listToolArguments(tool).flatMap(({ name, container, aliases }) => {
    const entry = entries.find(({ alias }) => aliases.includes(alias));
    return entry ? { name, container, boundName: entry.boundName, template: entry.template } : [];
  });
}

/** The rule is left out, since it has no effect on the request. */
export function inheritSourceSettings(record: RemoteTool, source: ImportSource): Inheritance {
  const { headers, boundArguments: templates, publicValues = [] } = source.record;
  let tool: InheritingTool = record;
  if (headers && Object.keys(headers).length)
    tool = record.kind === 'http' ? replaceRequestHeaders(record, headers) : { ...record, headers };
  const boundArguments = listBoundArguments(tool, source);
  const usedTemplates = Object.fromEntries(
    boundArguments.map(({ boundName, template }) => [boundName, template]),
  );
  if (boundArguments.length) tool = { ...tool, boundArguments: usedTemplates };
  if (tool !== record) tool = { ...tool, publicValues: [...(record.publicValues ?? []), ...publicValues] };

  const credentials = credentialsByRecord
    .getOrInsertComputed(source.record, () => findCredentials(source.collection, source.record))
    .filter(
      (slot) => slot.in === 'header' || (slot.in === 'body' && Object.hasOwn(usedTemplates, slot.name)),
    );
  return {
    tool,
    boundArguments,
    reservedNames: Object.keys(templates ?? {}).map(normalizeArgumentName),
    secretNames: credentials.flatMap((slot) => (slot.in === 'body' ? slot.name : [])),
    credentials,
    misroutedCredential: credentials.find(({ origin }) => origin !== getUrlOrigin(getToolUrl(record))),
  };
}
