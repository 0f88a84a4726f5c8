// Locates the arguments that a bound name covers, and removes them from a tool's input schema.
import { toArray, toObject } from '../../../protocol/display/schema.ts';
import { getOwnProperty, isObject, type JsonObject } from '../../../protocol/json.ts';
import type { HttpTool } from '../../../protocol/tools/http.ts';
import type { RemoteTool } from '../../../protocol/tools/tool.ts';
import { getInputSchema, listMemberSchemas } from '../../../tool-runtime/http/template/arguments.ts';
import { isSinglePlaceholder, splitTemplate } from '../../../tool-runtime/http/template/placeholders.ts';
import { tryCompileTemplate } from '../../../tool-runtime/http/template/request.ts';
import type { ArgumentPath } from '../resolved-tool.ts';

export interface ToolArgument extends ArgumentPath {
  /** `name`, and the names under which the request sends the argument, normalized. */
  aliases: string[];
}

export const getToolSchema = (tool: RemoteTool): JsonObject =>
  tool.kind === 'http' ? getInputSchema(tool) : tool.inputSchema;

/** Ignores case and word separators, since one API may have `customer_id` in a query and `customerId` in a body. */
export const normalizeArgumentName = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/[-. ]/g, '_')
    .replace(/(?<=[^_])_/g, '')
    .replace(/\[\]$/, '');

function getSinglePlaceholder(template: unknown): string | undefined {
  const parts = typeof template === 'string' ? splitTemplate(template.trim()) : [];
  return isSinglePlaceholder(parts) ? parts[1] : undefined;
}

/** Lists each query pair, header and top-level body field whose whole value is one argument. */
function listRequestFields(tool: HttpTool): [field: string, argument: string][] {
  return (tryCompileTemplate(tool)?.fields ?? []).flatMap(([field, template]) => {
    const argument = getSinglePlaceholder(template);
    return argument === undefined ? [] : [[field, argument] as [string, string]];
  });
}

/** Lists the arguments whose own fields become top-level fields of the body or the query. */
export function listContainers(tool: RemoteTool): string[] {
  if (tool.kind !== 'http') return [];
  const { body, styles = {} } = tool.request;
  const flattened = Object.keys(styles)
    .filter((field) => styles[field] === 'flat')
    .map((field) => new Map(listRequestFields(tool)).get(field) ?? field);
  return [getSinglePlaceholder(body) ?? [], flattened].flat();
}

/** Lists the schemas that declare the top-level arguments, or else the fields of `container`. */
function listDeclaringSchemas(root: JsonObject, container?: string): JsonObject[] {
  const schemas = listMemberSchemas(root, root);
  if (container === undefined) return schemas;
  return schemas
    .map(({ properties }) => getOwnProperty(toObject(properties), container))
    .filter(isObject)
    .flatMap((schema) => listMemberSchemas(schema, root));
}

export const listDeclaredNames = (root: JsonObject, container?: string): string[] => [
  ...new Set(
    listDeclaringSchemas(root, container).flatMap(({ properties }) => Object.keys(toObject(properties))),
  ),
];

export function listToolArguments(tool: RemoteTool): ToolArgument[] {
  const schema = getToolSchema(tool);
  const fields = tool.kind === 'http' ? listRequestFields(tool) : [];
  const renamedFields = fields.filter(([field, argument]) => field !== argument);
  const listAliases = (name: string) =>
    renamedFields.flatMap(([field, argument]) => (argument === name ? field : []));
  return [undefined, ...listContainers(tool)].flatMap((container) =>
    listDeclaredNames(schema, container).map((name) => ({
      name,
      container,
      aliases: [name, ...(container === undefined ? listAliases(name) : [])].map(normalizeArgumentName),
    })),
  );
}

/** Returns a copy of `inputSchema` that neither declares nor requires the arguments at `paths`. */
export function omitArguments(inputSchema: JsonObject, paths: ArgumentPath[]): JsonObject {
  // Unlike `structuredClone`, this separates the subschemas that the converter shares.
  const copy = JSON.parse(JSON.stringify(inputSchema)) as JsonObject;
  for (const { name, container } of paths)
    for (const schema of listDeclaringSchemas(copy, container)) {
      delete toObject(schema.properties)[name];
      if (schema.required) schema.required = toArray(schema.required).filter((required) => required !== name);
    }
  return copy;
}
