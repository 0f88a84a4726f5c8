import { isObject, type JsonObject } from '../../../protocol/json.ts';

export interface Field {
  name: string;
  schema: JsonObject;
  isRequired: boolean;
  choices: { value: unknown; label: string }[];
}

/** Objects get no label, because `String` throws on one whose `toString` property is not a function. */
const toLabel = (value: unknown): string => (typeof value === 'object' ? '' : String(value));

function listChoices(schema: JsonObject): Field['choices'] {
  if (Array.isArray(schema.enum))
    return schema.enum.map((value: unknown) => ({ value, label: toLabel(value) }));
  const branches = [schema.oneOf, schema.anyOf].find(Array.isArray) ?? [];
  return branches.flatMap((branch: unknown) =>
    isObject(branch) && 'const' in branch
      ? { value: branch.const, label: toLabel(branch.title ?? branch.const) }
      : [],
  );
}

/** Lists the top-level properties of an input schema. The schema may come from a page, so it can have any shape. */
export function listFields({ properties, required }: JsonObject): Field[] {
  const requiredNames = new Set<unknown>(Array.isArray(required) ? required : []);
  return Object.entries(isObject(properties) ? properties : {}).flatMap(([name, schema]) =>
    isObject(schema)
      ? { name, schema, isRequired: requiredNames.has(name), choices: listChoices(schema) }
      : [],
  );
}
