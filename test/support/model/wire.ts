import type { ServerResponse } from 'node:http';

export const USAGE = { input: 100, output: 10 };

export const openEventStream = (response: ServerResponse): ServerResponse =>
  response.writeHead(200, { 'content-type': 'text/event-stream' });

export const writeData = (response: ServerResponse, data: object): boolean =>
  response.write(`data: ${JSON.stringify(data)}\n\n`);

export const writeEvent = (response: ServerResponse, type: string, fields: object = {}): boolean =>
  response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);

export function splitInHalf(text: string): [string, string] {
  const midpoint = Math.floor(text.length / 2);
  return [text.slice(0, midpoint), text.slice(midpoint)];
}

/** Returns the text of a `content` that is a string or a list of parts. */
export const readText = (content: any): string =>
  Array.isArray(content) ? content.map((part) => part.text ?? '').join('\n') : (content ?? '');

/** `knownFields` is separated by spaces. */
export function listUnknownFields(value: object, knownFields: string): string[] {
  const known = knownFields.split(' ');
  return Object.keys(value).filter((field) => !known.includes(field));
}

/** Yields `schema` and each schema nested in it, with its path. */
export function* walkSchema(schema: any, path: string[] = []): Generator<[schema: any, path: string[]]> {
  if (!schema || typeof schema !== 'object') return;
  yield [schema, path];
  for (const keyword of ['items', 'additionalProperties', 'not'])
    yield* walkSchema(schema[keyword], [...path, keyword]);
  for (const keyword of ['properties', '$defs', 'anyOf', 'oneOf', 'allOf', 'prefixItems'])
    for (const [key, child] of Object.entries(schema[keyword] ?? {}))
      yield* walkSchema(child, [...path, keyword, key]);
}
