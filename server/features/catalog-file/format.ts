import { isDeepStrictEqual } from 'node:util';
import { Document, isMap, visit } from 'yaml';
import { z } from 'zod';
import { McpServer } from '../../../protocol/admin/mcp-servers.ts';
import { ImportedApi } from '../../../protocol/admin/openapi.ts';
import { Settings } from '../../../protocol/admin/settings.ts';
import { Webhook } from '../../../protocol/admin/webhooks.ts';
import { maskRecord } from '../../../tool-runtime/credentials/records.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { Tool } from '../../../protocol/tools/tool.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { isGrantConnection } from '../../tools/credentials/binding.ts';
import { listPreviewIssues } from '../../tools/checks/preview-issues.ts';
import { getMcpRoute } from '../mcp-import/save.ts';
import { pickAccessSettings } from '../openapi-import/merge/merge-tool.ts';
import { escapeReferences } from './variables.ts';

export const FORMAT_VERSION = 2;
/** The same fields, but `${NAME}` is text. */
export const LITERAL_FORMAT_VERSION = 1;

/** The schema of each collection that a file contains, in file order. */
const SECTION_SCHEMAS = { mcpServers: McpServer, webhooks: Webhook, tools: Tool, apis: ImportedApi };
export type Section = keyof typeof SECTION_SCHEMAS;
export const SECTIONS = Object.keys(SECTION_SCHEMAS) as Section[];

/** A complete file, as `export` writes it. `apply` also accepts any subset. */
export const CatalogFile = z.strictObject({
  syncanix: z.literal(FORMAT_VERSION),
  settings: Settings,
  connections: z.array(z.string()),
  ...Object.fromEntries(SECTIONS.map((section) => [section, z.record(z.string(), SECTION_SCHEMAS[section])])),
});

const HEADER_COMMENT = '# A Syncanix catalog. It holds no secrets. Apply it with: syncanix apply FILE\n';

/** Unquoted, `<<` is a YAML merge key, and a whitespace-only line may lose its whitespace when parsed. */
const NEEDS_QUOTES = /^<<$|^[ \t]+$/m;

/** The fields that `apply` gives the tool `name` from its MCP server or import, if the file omits them. */
function getSourceRoute({ mcpServers, apis }: Snapshot, name: string, tool: Tool): JsonObject {
  const server = tool.kind === 'mcp' && mcpServers.get(tool.source ?? '');
  if (server) return getMcpRoute(server);
  const api = tool.kind === 'http' && apis.get(tool.source ?? '');
  return api && Object.hasOwn(api.tools, name) ? pickAccessSettings(api) : {};
}

/** Omits the fields of a tool that equal its source's, so that the file states each of them once. */
function omitSourceRoute(snapshot: Snapshot, name: string) {
  const tool = snapshot.tools.get(name)!;
  const route = getSourceRoute(snapshot, name, tool);
  return Object.fromEntries(
    Object.entries(tool).filter(([key, value]) => !isDeepStrictEqual(route[key], value)),
  );
}

/** An import derives `suggestedOutput` again, and `apply` keeps the stored one. */
function omitSuggestedOutput(tool: JsonObject): JsonObject {
  const { suggestedOutput: _, ...fields } = tool;
  return fields;
}

/** `apply` would reject a preview whose read tool has been deleted or changed, so the file only mentions it. */
function omitInvalidPreviews(document: Document, snapshot: Snapshot): void {
  for (const name of snapshot.tools.keys()) {
    const [issue] = listPreviewIssues(snapshot, name);
    const tool = issue && document.getIn(['tools', name]);
    if (!issue || !isMap(tool)) continue;
    tool.delete('preview');
    tool.delete('confirm');
    tool.commentBefore = ` Its preview and confirm are omitted. ${issue.path}: ${issue.message}.`;
  }
}

/** A grant belongs to one installation. Another could not apply a file that named it, since Connect needs the server first. */
function omitGrants(document: Document, snapshot: Snapshot): void {
  for (const [name, { connection }] of snapshot.mcpServers) {
    const server = document.getIn(['mcpServers', name]);
    if (!isGrantConnection(snapshot, connection) || !isMap(server)) continue;
    server.delete('connection');
    server.commentBefore = ' It uses OAuth. On a new installation, press Connect on its page in the console.';
  }
}

/** Writes the catalog as YAML. Defaults are included and records are sorted by name, so that exports diff cleanly. */
export function exportCatalog(snapshot: Snapshot): string {
  const getRecord = (section: Section, name: string) =>
    section === 'tools' ? omitSuggestedOutput(omitSourceRoute(snapshot, name)) : snapshot[section].get(name);
  const exportSection = (section: Section) =>
    new Map(
      [...snapshot[section].keys()]
        .sort()
        .map((name) => [name, maskRecord(section, getRecord(section, name))]),
    );
  const file = {
    syncanix: FORMAT_VERSION,
    settings: maskRecord('settings', snapshot.settings),
    connections: [...snapshot.connections.keys()].filter((name) => !isGrantConnection(snapshot, name)).sort(),
    ...Object.fromEntries(SECTIONS.map((section) => [section, exportSection(section)])),
  };
  const document = new Document(file, { aliasDuplicateObjects: false });
  omitInvalidPreviews(document, snapshot);
  omitGrants(document, snapshot);
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string' && NEEDS_QUOTES.test(node.value)) node.type = 'QUOTE_DOUBLE';
    },
  });
  return HEADER_COMMENT + escapeReferences(document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }));
}
