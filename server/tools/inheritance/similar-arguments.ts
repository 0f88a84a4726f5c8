// Finds the arguments that may hold the same value as a bound one, but that no bound name matches.
import { toObject } from '../../../protocol/display/schema.ts';
import { isObject, type JsonObject } from '../../../protocol/json.ts';
import { listMemberSchemas } from '../../../tool-runtime/http/template/arguments.ts';
import { splitWords } from '../../platform/text-search/terms.ts';

const IDENTIFIER_WORD = /^(?:[gu]?u?ids?|slug|name|key|code|number|ref)$/;
/** A shorter prefix, such as "id" in "idle", is a coincidence. */
const MIN_PREFIX_LENGTH = 3;

/** `customer_id` gives `["customer"]`. A name that is only an identifier, such as `id`, gives no word. */
const getSubjectWords = (name: string): string[] =>
  splitWords(name).filter((word) => !IDENTIFIER_WORD.test(word));

/** True for an abbreviation or a plural, such as "org" and "organizations". */
const isSimilarWord = (a: string, b: string): boolean =>
  a === b || (Math.min(a.length, b.length) >= MIN_PREFIX_LENGTH && (a.startsWith(b) || b.startsWith(a)));

function createNameMatcher(boundName: string): (words: string[]) => boolean {
  const subjectWords = getSubjectWords(boundName);
  const boundText = splitWords(boundName).join('');
  return (words) =>
    words.join('') === boundText ||
    (subjectWords.length > 0 &&
      subjectWords.every((subjectWord) => words.some((word) => isSimilarWord(word, subjectWord))));
}

/**
 * Lists the fields of `inputSchema`, at any depth, whose name resembles one of `boundNames`. Each is a path such as
 * `items[].customer`.
 * @param inputSchema The tool's schema without its bound arguments.
 */
export function listSimilarArguments(inputSchema: JsonObject, boundNames: string[]): string[] {
  if (!boundNames.length) return [];
  const matchers = boundNames.map(createNameMatcher);
  const similarPaths = new Set<string>();
  // Iterating a Map also visits the entries that are added meanwhile, once each, so a recursive schema ends.
  const pathBySchema = new Map([[inputSchema, '']]);
  const enqueueSchema = (schema: unknown, path: string) => {
    if (isObject(schema) && !pathBySchema.has(schema)) pathBySchema.set(schema, path);
  };
  for (const [schema, path] of pathBySchema)
    for (const { properties, items, prefixItems, additionalProperties } of listMemberSchemas(
      schema,
      inputSchema,
    )) {
      for (const item of [items, prefixItems].flat()) enqueueSchema(item, `${path}[]`);
      enqueueSchema(additionalProperties, `${path}.*`);
      for (const [name, child] of Object.entries(toObject(properties))) {
        const childPath = path ? `${path}.${name}` : name;
        const words = splitWords(name);
        if (matchers.some((isMatch) => isMatch(words))) similarPaths.add(childPath);
        else enqueueSchema(child, childPath);
      }
    }
  return [...similarPaths];
}
