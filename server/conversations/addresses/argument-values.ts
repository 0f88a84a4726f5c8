// Lists what a model was free to choose in a call's arguments, with the addresses in each value.
import {
  flattenSchema,
  getItemSchema,
  getPropertySchema,
  listVariants,
  toArray,
  toObject,
  toText,
} from '../../../protocol/display/schema.ts';
import { parseForDisplay } from '../../../protocol/exact-json.ts';
import { isObject, type JsonObject } from '../../../protocol/json.ts';
import type { Address } from './address.ts';
import { ADDRESS_SYNTAX, findAddressesInValue } from './find-addresses.ts';

/** A string, a number, or a key that the schema does not declare. */
export interface ArgumentValue {
  text: string;
  addresses: Address[];
  /** The array of which the value is an item. */
  list?: unknown[];
}

const URL_WORD =
  /\b(ur[il]|iri|href|src|link|host(name)?|domain|endpoint|(web)?site|webhook|callback|redirect)s?\b/i;

function isMeantForUrl(name: string, { format, title, description }: JsonObject): boolean {
  const nameWords = name.replace(/(?<=[a-z])(?=[A-Z])|_/g, ' ');
  return [nameWords, format, title, description].some((text) => URL_WORD.test(toText(text)));
}

function listChoices(schema: JsonObject): unknown[] {
  return [schema, ...listVariants(schema).map(toObject)].flatMap((member) => [
    member.const,
    member.default,
    ...toArray(member.enum),
  ]);
}

/** Leaves out booleans, null, empty strings, and the schema's choices and defaults. Empty if no address is possible. */
export function listArgumentValues(argsJson: string, rootSchema: JsonObject): ArgumentValue[] {
  if (!ADDRESS_SYNTAX.test(argsJson)) return [];
  const values: ArgumentValue[] = [];
  const schemaCache = new Map<unknown, { schema: JsonObject; choices: Set<unknown> }>();

  function readSchema(source: unknown): { schema: JsonObject; choices: Set<unknown> } {
    const schema = flattenSchema(source, rootSchema);
    return { schema, choices: new Set(listChoices(schema)) };
  }

  function addValue(text: string, expectsUrl: boolean, list?: unknown[]): void {
    values.push({ text, addresses: findAddressesInValue(text, expectsUrl), list });
  }

  function visitValue(value: unknown, source: unknown, expectsUrl: boolean, list?: unknown[]): void {
    const { schema, choices } = schemaCache.getOrInsertComputed(source, readSchema);
    if (Array.isArray(value)) {
      for (const [index, item] of value.entries())
        visitValue(item, getItemSchema(schema, index), expectsUrl, value);
    } else if (isObject(value)) {
      for (const [key, child] of Object.entries(value)) {
        if (!Object.hasOwn(toObject(schema.properties), key)) addValue(key, false);
        const childSource = getPropertySchema(schema, key);
        visitValue(
          child,
          childSource,
          isMeantForUrl(key, schemaCache.getOrInsertComputed(childSource, readSchema).schema),
        );
      }
    } else if (value !== null && value !== '' && typeof value !== 'boolean' && !choices.has(value))
      addValue(String(value), expectsUrl, list);
  }

  visitValue(parseForDisplay(argsJson), rootSchema, false);
  return values;
}
