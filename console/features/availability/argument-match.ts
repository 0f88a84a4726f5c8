// Applies a tool's schema to the comparisons of its arguments.
import { isNumeric, type ArgumentInput } from '../../forms/arguments.ts';
import type { AttributeMatch, ValueType } from './rule-form.ts';

export const findArgument = (
  { source, name }: AttributeMatch,
  toolArguments: ArgumentInput[],
): ArgumentInput | undefined =>
  source === 'arg' ? toolArguments.find((argument) => argument.name === name) : undefined;

/** The type that the value of `match` must have to equal its argument. Undefined if the schema does not fix one. */
export function getExpectedType(
  match: AttributeMatch,
  toolArguments: ArgumentInput[],
): ValueType | undefined {
  const { type = '', itemType = '' } = findArgument(match, toolArguments) ?? {};
  const schemaType = type === 'array' && match.op === 'contains' ? itemType : type;
  if (isNumeric(schemaType)) return 'number';
  if (schemaType === 'boolean') return 'boolean';
  return schemaType === 'string' ? 'text' : undefined;
}

/** Returns `match` after an edit, typed by the schema. A type that the edit itself chose is kept. */
export function applySchemaType(
  match: AttributeMatch,
  previous: AttributeMatch,
  toolArguments: ArgumentInput[],
): AttributeMatch {
  if (match.type !== previous.type) return match;
  const type = getExpectedType(match, toolArguments);
  // The type of the previous argument must not carry over to a claim, or to an argument without a type.
  return type || getExpectedType(previous, toolArguments) ? { ...match, type } : match;
}
