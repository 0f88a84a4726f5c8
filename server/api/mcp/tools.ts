import type { ListToolsResult, Tool } from '@modelcontextprotocol/server';
import { toObject } from '../../../protocol/display/schema.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { getPermission, getSideEffect } from '../../../protocol/policy.ts';
import { MCP_OUTCOME_TOOL_NAME } from '../../conversations/results/record-result.ts';
import { SELECTION_PROPERTIES } from '../../tools/results/read-stored-result.ts';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import { toAlias } from '../../tools/aliases.ts';

/** In characters of JSON. It is large because some clients read only the first page. */
const MAX_PAGE_SIZE = 1_000_000;

/** Its name contains hyphens, so it cannot collide with the alias of a catalog tool. */
export const OUTCOME_TOOL: Tool = {
  name: MCP_OUTCOME_TOOL_NAME,
  title: 'Get a call’s outcome',
  description:
    'Says how an earlier call stands, with its result if it has one. Use it for a call that was waiting or still running, or to read more of a shortened result. It never repeats a call.',
  inputSchema: {
    type: 'object',
    properties: {
      call: { type: 'string', description: 'The call id from the earlier result.' },
      ...SELECTION_PROPERTIES,
    },
    required: ['call'],
  },
  annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
};

/** Clients reject the whole list unless each schema has `type: 'object'` and no boolean property schema. */
function toObjectSchema(schema: JsonObject): Tool['inputSchema'] {
  const properties = Object.entries(toObject(schema.properties)).flatMap(([name, property]) =>
    property === false ? [] : [[name, toObject(property)] as const],
  );
  return { ...schema, type: 'object', properties: Object.fromEntries(properties) } as Tool['inputSchema'];
}

/** An imported tool's `x-mcp-header` is meant for its own server. Listing it would oblige `/mcp` to validate that header. */
const omitHeaderAnnotations = (schema: JsonObject): JsonObject =>
  JSON.parse(JSON.stringify(schema), (key, value: unknown) =>
    key === 'x-mcp-header' && typeof value === 'string' ? undefined : value,
  ) as JsonObject;

function describeTool(tool: ResolvedTool): Tool {
  const { name, title, description } = tool;
  const sideEffect = getSideEffect(getPermission(tool));
  return {
    name: toAlias(name),
    title,
    description,
    inputSchema: toObjectSchema(omitHeaderAnnotations(tool.inputSchema)),
    annotations: {
      readOnlyHint: sideEffect === 'read',
      destructiveHint: sideEffect === 'destructive',
      idempotentHint: sideEffect === 'read' || tool.isIdempotent,
      openWorldHint: true,
    },
  };
}

const listingCache = new WeakMap<ResolvedTool, { description: Tool; size: number }>();

function getListing(tool: ResolvedTool) {
  let listing = listingCache.get(tool);
  if (!listing) {
    const description = describeTool(tool);
    listing = { description, size: JSON.stringify(description).length };
    listingCache.set(tool, listing);
  }
  return listing;
}

/** One page of `tools`, which are sorted by name, and its size in characters. A cursor is the last name of a page. */
export function paginateTools(tools: ResolvedTool[], cursor = ''): { page: ListToolsResult; size: number } {
  const remainingTools = tools.filter(({ name }) => name > cursor);
  const pageTools: Tool[] = [];
  let size = 0;
  for (const tool of remainingTools) {
    if (size >= MAX_PAGE_SIZE) break;
    const listing = getListing(tool);
    pageTools.push(listing.description);
    size += listing.size;
  }
  const nextCursor =
    pageTools.length < remainingTools.length ? remainingTools[pageTools.length - 1]?.name : undefined;
  return { page: { tools: cursor ? pageTools : [...pageTools, OUTCOME_TOOL], nextCursor }, size };
}
