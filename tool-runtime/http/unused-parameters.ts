// A parameter is unused if no part of the request sends it. That needs a written body, which turns off the automatic one.
import type { HttpTool } from '../../protocol/tools/http.ts';
import { tryCompileTemplate, type RequestTemplate } from './template/request.ts';

export const listUnusedParameters = (tool: HttpTool): string[] =>
  tool.request.body === null ? [] : (tryCompileTemplate(tool)?.unusedNames ?? []);

/** Whether the schema of `tool` may accept an argument that it does not declare. */
export const hasLooseSchema = ({ inputSchema }: HttpTool): boolean =>
  !!inputSchema && (inputSchema.additionalProperties !== false || !!inputSchema.patternProperties);

/** Policy asks at each step of a call, and a record is immutable. */
const templateByTool = new WeakMap<HttpTool, RequestTemplate | undefined>();

/** Returns the first of `argumentNames` that the request of `tool` would not send. */
export function findUnsentName(tool: HttpTool, argumentNames: string[]): string | undefined {
  const template = templateByTool.getOrInsertComputed(tool, tryCompileTemplate);
  return template && argumentNames.find((name) => !template.sendsArgument(name));
}
