import type { Registration } from '../../../protocol/embed.ts';
import { MAX_DESCRIPTION_LENGTH, MAX_SCHEMA_LENGTH } from '../../../protocol/limits.ts';
import { ABILITY_NAME } from '../../../protocol/tools/names.ts';
import { warnOnce } from '../../platform/warnings.ts';
import type { Registry } from '../registry.ts';
import { parseResultText, type ListedTool, type ModelContext } from './model-context.ts';

const MAX_TITLE_LENGTH = 200;

function toRegistration(modelContext: ModelContext, tool: ListedTool): Registration | undefined {
  const { name, title, description, inputSchema, annotations } = tool;
  if (!ABILITY_NAME.test(name) || JSON.stringify(inputSchema ?? {}).length > MAX_SCHEMA_LENGTH) {
    warnOnce(
      `The WebMCP tool ${name} is left out. Shorten its name to 64 characters, or its schema to ${MAX_SCHEMA_LENGTH}.`,
    );
    return undefined;
  }
  return {
    schema: inputSchema ?? undefined,
    action: {
      name,
      title: title?.slice(0, MAX_TITLE_LENGTH) || undefined,
      description: description.slice(0, MAX_DESCRIPTION_LENGTH),
      permission: annotations?.readOnlyHint ? 'read' : 'write',
      confirm: annotations?.consequentialHint,
      execute: (args, { signal }) => modelContext.executeTool(tool, args, { signal }).then(parseResultText),
    },
  };
}

/** Replaces `registry.webMcpTools` with the page's current tools, except those in the live set `exportedNames`. */
export async function importTools(
  modelContext: ModelContext,
  registry: Registry,
  exportedNames: ReadonlySet<string>,
): Promise<void> {
  // A tool that is unregistered during `getTools` may still be listed.
  const previousExportedNames = new Set(exportedNames);
  const tools = await modelContext.getTools().catch(() => []);
  const registrations = new Map<string, Registration>();
  for (const tool of tools) {
    // A frame's tools are not the site's, and an exported ability would only call itself.
    if ((tool.source ?? tool.window) !== window) continue;
    if (exportedNames.has(tool.name) || previousExportedNames.has(tool.name)) continue;
    const registration = toRegistration(modelContext, tool);
    if (registration) registrations.set(tool.name, registration);
  }
  registry.webMcpTools.value = registrations;
}
