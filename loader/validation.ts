import type { Registration } from '../protocol/embed.ts';
import type { JsonObject } from '../protocol/json.ts';
import type * as limits from '../protocol/limits.ts';
import type { Action, Permission } from '../protocol/page-api.ts';

// The loader imports only types, so these annotations are what keeps the values equal to the protocol's.
const MAX_ABILITIES: typeof limits.MAX_ABILITIES = 128;
const MAX_DESCRIPTION_LENGTH: typeof limits.MAX_DESCRIPTION_LENGTH = 4_000;
const MAX_SCHEMA_LENGTH: typeof limits.MAX_SCHEMA_LENGTH = 64_000;
const MAX_CONTEXT_LENGTH: typeof limits.MAX_CONTEXT_LENGTH = 32_000;
const MAX_TIMEOUT_MS: typeof limits.MAX_TIMEOUT_MS = 600_000;
const MAX_NAME_LENGTH = 64;
const MAX_TITLE_LENGTH = 200;
const PERMISSIONS: Permission[] = ['read', 'write', 'delete', 'financial', 'sensitive', 'admin'];

/** Throws a TypeError that says "`field` must be `expected`" unless `condition` holds. */
export function assertOption(condition: unknown, field: string, expected: string): asserts condition {
  if (!condition) throw new TypeError(`Syncanix: ${field} must be ${expected}.`);
}

const isText = (value: unknown, maxLength: number) => typeof value === 'string' && value.length <= maxLength;
const isFunction = (value: unknown) => typeof value === 'function';

/** Returns a deep copy of `value`, so that later mutations by the site have no effect. */
function copyJsonObject(value: unknown, field: string, maxLength: number): JsonObject {
  let json = '';
  try {
    json = JSON.stringify(value) ?? '';
  } catch {
    // A cycle or a BigInt. The assertion below reports it with the name of the field.
  }
  assertOption(
    json.startsWith('{') && isText(json, maxLength),
    field,
    `a JSON object of up to ${maxLength} characters`,
  );
  return JSON.parse(json);
}

export const parseContext = (context: unknown): JsonObject =>
  copyJsonObject(context, 'context', MAX_CONTEXT_LENGTH);

/** Throws a TypeError that names the first invalid field of `action`. `registrations` are the page's current ones. */
export function createRegistration(action: Action, registrations: Map<string, unknown>): Registration {
  const { name, description, title, permission, confirm, preview, execute, undo, timeoutMs } = action ?? {};
  assertOption(
    isText(name, MAX_NAME_LENGTH) && /^[\w.-]+$/.test(name),
    'name',
    `1 to ${MAX_NAME_LENGTH} letters, digits, _, - or .`,
  );
  const assertField = (condition: unknown, field: string, expected: string) =>
    assertOption(condition, `${field} of ${name}`, expected);
  assertField(
    registrations.has(name) || registrations.size < MAX_ABILITIES,
    'the page',
    `under ${MAX_ABILITIES} actions`,
  );
  assertField(
    description && isText(description, MAX_DESCRIPTION_LENGTH),
    'description',
    `text of up to ${MAX_DESCRIPTION_LENGTH} characters`,
  );
  assertField(
    title == null || isText(title, MAX_TITLE_LENGTH),
    'title',
    `text of up to ${MAX_TITLE_LENGTH} characters`,
  );
  assertField(isFunction(execute), 'execute', 'a function');
  assertField(preview == null || isFunction(preview), 'preview', 'a function');
  assertField(undo == null || isFunction(undo), 'undo', 'a function');
  assertField(
    permission == null || PERMISSIONS.includes(permission),
    'permission',
    `one of ${PERMISSIONS.join()}`,
  );
  assertField(
    confirm == null || ['boolean', 'string', 'function'].includes(typeof confirm),
    'confirm',
    'true, text or a function',
  );
  assertField(
    timeoutMs == null || (typeof timeoutMs === 'number' && timeoutMs > 0 && timeoutMs <= MAX_TIMEOUT_MS),
    'timeoutMs',
    `1 to ${MAX_TIMEOUT_MS}`,
  );
  return { action, schema: toJsonSchema(action) };
}

/** Converts an action's `inputSchema`, which may be a Standard Schema, to plain JSON Schema. */
export function toJsonSchema({
  name,
  inputSchema,
}: Pick<Action<unknown>, 'name' | 'inputSchema'>): JsonObject | undefined {
  if (inputSchema == null) return undefined;
  const field = `inputSchema of ${name}`;
  const standardSchema = inputSchema['~standard'];
  let source: unknown = inputSchema;
  try {
    if (standardSchema) source = standardSchema.jsonSchema.input({ target: 'draft-07' });
  } catch (error) {
    assertOption(false, field, `able to give a JSON Schema (${error})`);
  }
  const schema = copyJsonObject(source, field, MAX_SCHEMA_LENGTH);
  assertOption((schema.type ?? 'object') === 'object', field, 'of type "object"');
  return schema;
}
