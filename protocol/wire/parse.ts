// Parses what the server sends. A tab can stay open over a server upgrade, so list items are parsed one by one, and
// one that this build can't read is dropped without the event or reply that contains it.
import * as z from 'zod/mini';
import { CALL_STATES } from '../calls.ts';
import { isObject } from '../json.ts';
import { Item, NOTICE_CODES, ServerEvent } from './events.ts';
import { replySchemas, type Reply } from './replies.ts';

/**
 * `unknown`: an event type, item type, call state or notice code that a later release may have added.
 * `invalid`: any other violation of the contract.
 */
export type ParseProblem = 'unknown' | 'invalid';

export interface ParseResult<Value> {
  /** Undefined if the whole input was dropped. */
  value?: Value;
  /** One entry for each dropped item, and one if the whole input was dropped. */
  problems: ParseProblem[];
}

const EVENT_TYPES: ServerEvent['type'][] = ['setup', 'sync', 'delta'];
const ITEM_TYPES: Item['type'][] = ['message', 'notice', 'offer', 'call'];

const isUnknownName = (name: unknown, knownNames: readonly string[]) =>
  typeof name === 'string' && !knownNames.includes(name);

const isUnknownItem = (item: unknown) =>
  isObject(item) &&
  (isUnknownName(item.type, ITEM_TYPES) ||
    (item.type === 'call' && isUnknownName(item.state, CALL_STATES)) ||
    (item.type === 'notice' && isUnknownName(item.code, NOTICE_CODES)));

function parseItems(inputs: unknown[], problems: ParseProblem[]): Item[] {
  const items: Item[] = [];
  for (const input of inputs) {
    const item = z.safeParse(Item, input).data;
    if (item) items.push(item);
    else problems.push(isUnknownItem(input) ? 'unknown' : 'invalid');
  }
  return items;
}

function parseWhole<Value>(schema: z.ZodMiniType<Value>, input: unknown): ParseResult<Value> {
  const value = z.safeParse(schema, input).data;
  return { value, problems: value ? [] : ['invalid'] };
}

/** Parses `input` with `schema`, except for the list of items at `listKey`, which is parsed one by one. */
function parseWithItems<Value>(
  schema: z.ZodMiniType<Value>,
  input: unknown,
  listKey: string,
): ParseResult<Value> {
  if (!isObject(input) || !Array.isArray(input[listKey])) return parseWhole(schema, input);
  const { value, problems } = parseWhole(schema, { ...input, [listKey]: [] });
  return { value: value && { ...value, [listKey]: parseItems(input[listKey], problems) }, problems };
}

/** Parses the JSON value of one event of the stream. */
export function parseServerEvent(input: unknown): ParseResult<ServerEvent> {
  const type = isObject(input) ? input.type : undefined;
  if (isUnknownName(type, EVENT_TYPES)) return { problems: ['unknown'] };
  if (type === 'sync') return parseWithItems(ServerEvent, input, 'items');
  if (type !== 'setup') return parseWhole(ServerEvent, input);

  const result = parseWithItems(ServerEvent, input, 'mcpCalls');
  // `parseItems` accepts any item type, and this list holds only calls.
  const hasOtherItem =
    result.value?.type === 'setup' && result.value.mcpCalls?.some((item) => item.type !== 'call');
  return hasOtherItem ? { problems: ['invalid'] } : result;
}

/** Parses the JSON body of the 200 reply to the command `name`. */
export function parseReply<Name extends keyof typeof replySchemas>(
  name: Name,
  input: unknown,
): ParseResult<Reply<Name>> {
  const schema: z.ZodMiniType<object> = replySchemas[name];
  const { value, problems } =
    name === 'history' ? parseWithItems(schema, input, 'items') : parseWhole(schema, input);
  return { value: value as Reply<Name> | undefined, problems };
}
