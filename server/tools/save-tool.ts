import { isExactObject, stringifyExact } from '../../protocol/exact-json.ts';
import type { JsonObject } from '../../protocol/json.ts';
import { ABILITY_NAME, TOOL_NAME } from '../../protocol/tools/names.ts';
import type { Tool } from '../../protocol/tools/tool.ts';
import type { Draft } from '../catalog/draft.ts';
import { createConflictError, createFieldError } from '../platform/errors.ts';
import { assertOwnGrant } from './credentials/binding.ts';
import { getExecutor, type RemoteExecutors } from './executors/remote-executor.ts';

/** The fields whose numbers are sent in a request, or compared with a claim or an argument. */
const EXACT_NUMBER_FIELDS = new Set(['request', 'rule', 'parameters', 'preview', 'modeRules', 'quotas']);

function validateName(name: string, { kind }: Tool): void {
  if (kind === 'ability' && !ABILITY_NAME.test(name))
    throw createFieldError('name', 'An ability’s name has up to 64 letters, digits, _, - and .');
  if (kind !== 'ability' && !TOOL_NAME.test(name))
    throw createFieldError('name', 'A tool’s name has up to 128 lowercase letters, digits and _');
}

/**
 * Validates `tool` and puts it in `draft`. The admin API, the importers and catalog files all save through this.
 * Compiling 1,000 schemas takes seconds, so one that equals `validSchema`, or else the stored one, is not compiled.
 */
export function saveTool(
  draft: Draft,
  executors: RemoteExecutors,
  name: string,
  tool: Tool,
  validSchema?: JsonObject | null,
): void {
  validateName(name, tool);
  const existing = draft.current.tools.get(name);
  if (existing && existing.kind !== tool.kind)
    throw createConflictError(
      `"${name}" is already the name of a tool of the kind "${existing.kind}". Choose another name, or delete that tool first.`,
    );
  if (tool.kind !== 'ability') {
    assertOwnGrant(draft.current, tool);
    const storedSchema = existing?.kind === 'ability' ? undefined : existing?.inputSchema;
    getExecutor(executors, tool).validate(tool, draft, validSchema ?? storedSchema);
  }
  draft.put('tools', name, tool);
}

/** Throws if storing `tool`, as parsed by `parseExact`, would round a number to the nearest double. */
export function assertExactNumbers(tool: unknown): void {
  for (const [field, value] of Object.entries(isExactObject(tool) ? tool : {}))
    if (EXACT_NUMBER_FIELDS.has(field) && stringifyExact(value) !== JSON.stringify(value))
      throw createFieldError(field, 'It holds a number that is too long to keep exactly. Give it as text');
}
