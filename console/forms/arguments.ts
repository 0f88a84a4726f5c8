// Reads a tool's arguments from its JSON Schema, for forms that name them or give them values.
import { flattenSchema, toArray, toObject, toText } from '../../protocol/display/schema.ts';
import { getOwnProperty, type JsonObject } from '../../protocol/json.ts';
import { parseJsonOrText } from '../ui/json.ts';

export interface ArgumentInput {
  name: string;
  /** The JSON Schema type, or an empty string. */
  type: string;
  /** The type of an array's items, or an empty string. */
  itemType: string;
  description: string;
  choices: unknown[];
  isRequired: boolean;
}

const MAX_PATH_DEPTH = 3;

/** An optional input that no schema describes. Its text is parsed as JSON if it can be. */
export const createUntypedInput = (name: string): ArgumentInput => ({
  name,
  type: '',
  itemType: '',
  description: '',
  choices: [],
  isRequired: false,
});

const getSchemaType = (schema: JsonObject): string =>
  toText([schema.type].flat().find((typeName) => typeName !== 'null'));

function listProperties(parent: unknown, rootSchema: JsonObject, depth: number): ArgumentInput[] {
  const { properties, required } = flattenSchema(parent, rootSchema);
  return Object.entries(toObject(properties)).flatMap(([name, property]) => {
    const schema = flattenSchema(property, rootSchema);
    const type = getSchemaType(schema);
    const nestedInputs = depth > 1 ? listProperties(schema, rootSchema, depth - 1) : [];
    return [
      {
        name,
        type,
        itemType: getSchemaType(flattenSchema(schema.items, rootSchema)),
        description: toText(schema.description),
        choices:
          type === 'boolean' ? [true, false] : toArray(schema.enum).filter((choice) => choice !== null),
        isRequired: toArray(required).includes(name),
      },
      ...nestedInputs.map((input) => ({ ...input, name: `${name}.${input.name}` })),
    ];
  });
}

/** Returns an input for each property of `rootSchema`, the required ones first. */
export const listArgumentInputs = (rootSchema: JsonObject): ArgumentInput[] =>
  listProperties(rootSchema, rootSchema, 1).sort(
    (left, right) => Number(right.isRequired) - Number(left.isRequired),
  );

/** Returns each property of `rootSchema` and of its nested objects, named by its dotted path. */
export const listArgumentPaths = (rootSchema: JsonObject): ArgumentInput[] =>
  listProperties(rootSchema, rootSchema, MAX_PATH_DEPTH);

export const isNumeric = (schemaType: string): boolean => schemaType === 'number' || schemaType === 'integer';

export function parseArgument({ type, choices }: ArgumentInput, text: string): unknown {
  return (
    choices.find((choice) => String(choice) === text) ?? (type === 'string' ? text : parseJsonOrText(text))
  );
}

/** Converts the text of each input to its type. An empty input is omitted. */
export const parseArguments = (inputs: ArgumentInput[], textByName: Record<string, string>): JsonObject =>
  Object.fromEntries(
    inputs.flatMap((input) => {
      const text = getOwnProperty(textByName, input.name);
      return text ? [[input.name, parseArgument(input, text)]] : [];
    }),
  );
