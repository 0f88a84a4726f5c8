import { getOwnProperty, isObject, type JsonObject } from '../../../protocol/json.ts';

/** A form's field holds a name or an id, so longer text in the context is about something else. */
const MAX_TEXT_LENGTH = 200;

function fitsField(value: unknown, { type, enum: choices }: JsonObject): boolean {
  if (Array.isArray(choices)) return choices.includes(value);
  const types = [type].flat();
  if (typeof value === 'string') return types.includes('string') && value.length <= MAX_TEXT_LENGTH;
  if (typeof value !== 'number') return false;
  return types.includes('number') || (types.includes('integer') && Number.isInteger(value));
}

/**
 * Returns the values in the page's `context` that have the name and type of a required argument of `schema`. Equal
 * names don't prove equal meaning, so these only prefill a form, and never complete a call.
 */
export function getContextArguments({ properties, required }: JsonObject, context: JsonObject): JsonObject {
  if (!isObject(properties) || !Array.isArray(required)) return {};
  return Object.fromEntries(
    required.flatMap((name: unknown) => {
      if (typeof name !== 'string') return [];
      const [field, value] = [getOwnProperty(properties, name), getOwnProperty(context, name)];
      return isObject(field) && fitsField(value, field) ? [[name, value]] : [];
    }),
  );
}
