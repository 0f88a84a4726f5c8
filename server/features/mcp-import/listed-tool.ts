import { z } from 'zod';
import { isObject, type JsonObject } from '../../../protocol/json.ts';

/** Go and Python servers write an absent field as null. */
const omitNullFields = (value: unknown): unknown =>
  isObject(value) ? Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null)) : value;

const defineObject = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess(omitNullFields, z.object(shape).partial().optional());

/** Only the fields that Syncanix uses, so that an invalid icon does not exclude a tool. */
const ToolFields = defineObject({
  title: z.string(),
  description: z.string(),
  inputSchema: z.looseObject({}),
  outputSchema: z.unknown(),
  execution: defineObject({ taskSupport: z.string() }),
  annotations: defineObject({
    title: z.string(),
    readOnlyHint: z.boolean(),
    destructiveHint: z.boolean(),
    idempotentHint: z.boolean(),
    openWorldHint: z.boolean(),
  }),
});

/** One entry of `tools/list`. */
export type ListedTool = NonNullable<z.infer<typeof ToolFields>> & {
  name: string;
  inputSchema: JsonObject;
  /** Why the entry is invalid. Its other fields may then be missing. */
  problem?: string;
};

/** A schema without `type`, such as `{}`, describes an object, since a tool's arguments always are one. */
function normalizeInputSchema(schema: JsonObject = {}): JsonObject {
  const isUnset = ([keyword, value]: [string, unknown]) =>
    value === null && ['type', 'properties', 'required'].includes(keyword);
  return { type: 'object', ...Object.fromEntries(Object.entries(schema).filter((entry) => !isUnset(entry))) };
}

/** Returns undefined if `entry` has no name. */
export function parseListedTool(entry: unknown): ListedTool | undefined {
  if (!isObject(entry) || typeof entry.name !== 'string' || !entry.name) return undefined;
  const { data, error } = ToolFields.safeParse(entry);
  const [issue] = error?.issues ?? [];
  return {
    ...data,
    name: entry.name,
    inputSchema: normalizeInputSchema(data?.inputSchema),
    ...(issue && { problem: `Its field ${issue.path.join('.')} is not valid. ${issue.message}.` }),
  };
}
