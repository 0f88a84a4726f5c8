import type { ToolView } from '../../../protocol/admin/tools.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { getInputSchema } from '../../../tool-runtime/http/template/arguments.ts';

/** The schema of the arguments of `tool`. It is empty for an ability, whose schema only its page has. */
export function getToolSchema(tool: ToolView): JsonObject {
  if (tool.kind === 'ability') return {};
  return tool.kind === 'mcp' ? tool.inputSchema : getInputSchema(tool);
}
