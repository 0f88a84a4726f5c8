// A small model sometimes wraps a tool call in a tag that its server does not parse, so the call arrives as text.
import { isExactObject, stringifyExact } from '../../../protocol/exact-json.ts';
import { isDeeperThan } from '../../../protocol/json.ts';
import { MAX_ARGS_LENGTH, MAX_JSON_DEPTH } from '../../../protocol/limits.ts';
import { joinTextParts, type Part, type ToolPart } from '../../conversations/entries.ts';
import { parseModelJson } from '../../tools/validation/model-json.ts';

/** Must span the whole reply. A call in a code block or beside prose may be an example. */
const TAGGED_CALL = /^<(tool_call|tools|function_call)>(.*)<\/\1>$/s;

/** Returns the call that `parts` consist of, if it is written as text and names one of `tools`. Its `id` is empty. */
export function parseTextualCall(parts: Part[], tools: { name: string }[]): ToolPart | undefined {
  if (parts.some(({ type }) => type === 'tool')) return undefined;
  const json = TAGGED_CALL.exec(joinTextParts(parts).trim())?.[2];
  const call = json && json.length <= MAX_ARGS_LENGTH ? parseModelJson(json) : undefined;
  if (!isExactObject(call) || !isExactObject(call.arguments) || isDeeperThan(call, MAX_JSON_DEPTH))
    return undefined;
  const tool = tools.find(({ name }) => name === call.name);
  return tool && { type: 'tool', id: '', name: tool.name, input: stringifyExact(call.arguments) };
}
