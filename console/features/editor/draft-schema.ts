import type { ToolView } from '../../../protocol/admin/tools.ts';
import { toObject } from '../../../protocol/display/schema.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { getInputSchema } from '../../../tool-runtime/http/template/arguments.ts';
import { listUnusedParameters } from '../../../tool-runtime/http/unused-parameters.ts';
import { parseJsonText } from '../../forms/json-text.ts';
import { getToolSchema } from '../tools/tool-schema.ts';
import { DEFAULT_TOOL, toParameter, toUnvalidatedRequest, type ToolFormValues } from './form-values.ts';

/** The schema of the tool's arguments, including unsaved edits. */
export function getDraftSchema(values: ToolFormValues, tool?: ToolView): JsonObject {
  if (tool && tool.kind !== 'http') return getToolSchema(tool);
  if (values.inputSchema) return toObject(parseJsonText(values.inputSchema).value);
  return getInputSchema({ ...DEFAULT_TOOL, parameters: values.parameters.map(toParameter) });
}

/** The names of the draft's parameters that its request would not send. */
export const listUnusedDraftParameters = (values: ToolFormValues): string[] =>
  listUnusedParameters({
    ...DEFAULT_TOOL,
    inputSchema: getDraftSchema(values),
    request: {
      ...toUnvalidatedRequest(values),
      body: values['request.body'].trim() ? values['request.body'] : null,
    },
  }).filter(Boolean);
