// Reads the titles of an enum's values, which dialogs show. The model is not sent them.
import { toArray } from '../../../protocol/display/schema.ts';
import { getOwnProperty, isObject, type JsonObject } from '../../../protocol/json.ts';
import { getKeywords, toTrimmedText } from './document.ts';
import { MAX_TITLE_LENGTH, withChoiceTitles, type Schema } from './schema-operations.ts';

/** Adds the titles that the extensions of `node` give. Each is a list parallel to `enum`, or a map by value. */
export function addDeclaredTitles(schema: Schema, node: JsonObject): Schema {
  if (!schema.enum) return schema;
  const indexByValue = new Map(toArray(node.enum).map((value, index) => [String(value), index]));
  const microsoftNames = Object.fromEntries(
    toArray(getKeywords(node['x-ms-enum']).values)
      .map(getKeywords)
      .map(({ value, name }) => [String(value), name]),
  );

  function findTitle(value: string, extensions: unknown[]): string | undefined {
    return extensions
      .map((titles) => {
        if (isObject(titles)) return getOwnProperty(titles, value);
        // A list of another length may be misaligned.
        return (
          toArray(titles).length === toArray(node.enum).length &&
          toArray(titles)[indexByValue.get(value) ?? -1]
        );
      })
      .map(toTrimmedText)
      .find((title) => title && title.length <= MAX_TITLE_LENGTH);
  }

  return withChoiceTitles(schema, (value) => {
    const text = String(value);
    const constantName = findTitle(text, [node['x-enum-varnames'], node['x-enumnames'], microsoftNames]);
    // The constant `StatusActive` says no more than the value `active`.
    const isRedundant = /^\D{3}/.test(text) && constantName?.toLowerCase().includes(text.toLowerCase());
    return (
      findTitle(text, [node['x-enum-descriptions'], node['x-enumdescriptions']]) ??
      (isRedundant ? '' : constantName)
    );
  });
}
