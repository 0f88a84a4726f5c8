import type { Schema } from './schema-operations.ts';

/** Collects the arguments of one operation. Path, query, header and body arguments share one namespace. */
export interface ArgumentCollector {
  /** Whether `name` is unused and valid as a template placeholder. */
  isNameAvailable(name: string): boolean;
  /** Returns the argument's name: `wireName` if it is available, otherwise one prefixed with `location`. */
  addArgument(location: string, wireName: string, schema: Schema, isRequired: boolean): string;
  /** `additionalProperties` defaults to false, so that a misspelt filter is an error and not an unfiltered request. */
  buildSchema(additionalProperties?: Schema | boolean): Schema;
}

export function createArgumentCollector(): ArgumentCollector {
  const properties = new Map<string, Schema>();
  const required: string[] = [];
  const isNameAvailable = (name: string) =>
    !properties.has(name) && name === name.trim() && !/^$|[{}]|^user\.|^__proto__$/.test(name);

  return {
    isNameAvailable,

    addArgument(location, wireName, schema, isRequired) {
      let name = isNameAvailable(wireName) ? wireName : `${location}_${wireName.replace(/[{}\s]/g, '_')}`;
      while (properties.has(name)) name += '_';
      properties.set(name, schema);
      if (isRequired) required.push(name);
      return name;
    },

    buildSchema: (additionalProperties = false) => ({
      type: 'object',
      properties: Object.fromEntries(properties),
      ...(required.length > 0 && { required }),
      additionalProperties,
    }),
  };
}
