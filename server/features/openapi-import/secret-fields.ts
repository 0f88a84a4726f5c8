// Searches a response schema for a field that holds a secret.
import type { JsonObject } from '../../../protocol/json.ts';
import { SECRET_WORDS, toWordText } from './concerns.ts';
import { getEntries, isTrue, toLowerCaseText, toTrimmedText, type ApiDocument } from './document.ts';
import { ignoreBrokenReference } from './response-shape.ts';

const MAX_DEPTH = 4;
const MAX_NODES = 2_000;
const MAX_PATH_LENGTH = 200;

/** The last words decide: `client_secret` holds a secret, but `secret_name` and `token_type` don't. */
const SECRET_FIELD = new RegExp(`\\b(?:${SECRET_WORDS}|psk|authorization(?: header)?)(?: hash| value)?$`);
const PAGING_DESCRIPTION = /\b(pages?|paging|pagination|cursor|continuation)\b/i;

const getTypes = ({ type }: JsonObject) => [type ?? []].flat().map(toLowerCaseText);

function isSecretField(name: string, schema: JsonObject): boolean {
  // A flag or a count, such as `has_password` or `total_tokens`, reveals nothing.
  if (getTypes(schema).some((type) => ['boolean', 'integer', 'number'].includes(type))) return false;
  if (toLowerCaseText(schema.format) === 'password') return true;
  return SECRET_FIELD.test(toWordText(name)) && !PAGING_DESCRIPTION.test(toTrimmedText(schema.description));
}

/** Returns the dotted path of the shallowest such field of `responseSchema`. */
export function findSecretField(document: ApiDocument, responseSchema: unknown): string | undefined {
  const queue = [{ node: responseSchema, path: [] as string[], isField: false }];
  const visitedNodes = new Set<unknown>();
  for (const { node, path, isField } of queue) {
    const schema = ignoreBrokenReference(() => document.dereference(node)) ?? {};
    if (isTrue(schema.writeonly)) continue;
    if (isField && isSecretField(path.at(-1)!, schema)) return path.join('.').slice(0, MAX_PATH_LENGTH);
    const members = [schema.items, schema.additionalproperties, schema.allof, schema.anyof, schema.oneof];
    const children = [
      ...members.flatMap((member) => member ?? []).map((child) => ({ node: child, path, isField: false })),
      ...(path.length < MAX_DEPTH ? getEntries(schema.properties) : []).map(([name, child]) => ({
        node: child,
        path: [...path, name],
        isField: true,
      })),
    ];
    for (const child of children) {
      if (visitedNodes.has(child.node) || visitedNodes.size >= MAX_NODES) continue;
      visitedNodes.add(child.node);
      queue.push(child);
    }
  }
  return undefined;
}
