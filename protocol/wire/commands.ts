// What the widget sends. Each command is `POST /v1/<name>` with a JSON body, and is safe to repeat.
// The body goes as text/plain and carries the credentials, so that no command waits for a CORS preflight.
import { z } from 'zod';
import { OUTCOME_STATES } from '../calls.ts';
import { isDeeperThan } from '../json.ts';
import * as limits from '../limits.ts';
import { JsonObjectSchema, PermissionSchema } from '../tools/governance.ts';
import { ABILITY_NAME } from '../tools/names.ts';

/** Minted by the browser from at least 128 random bits, which is what makes a repeat recognisable. */
const Id = z.string().regex(/^[\w-]{16,64}$/, 'Expected 16 to 64 letters, digits, _ or -');

const createBoundedObject = (maxLength: number) =>
  JsonObjectSchema.refine((value) => !isDeeperThan(value, limits.MAX_JSON_DEPTH), {
    error: `Nested more than ${limits.MAX_JSON_DEPTH} deep`,
    abort: true,
  }).refine(
    (value) => JSON.stringify(value).length <= maxLength,
    `Longer than ${maxLength} characters as JSON`,
  );

export const Args = createBoundedObject(limits.MAX_ARGS_LENGTH);

export const PageAbility = z.object({
  name: z.string().regex(ABILITY_NAME),
  title: z.string().max(200).optional(),
  description: z.string().max(limits.MAX_DESCRIPTION_LENGTH),
  inputSchema: createBoundedObject(limits.MAX_SCHEMA_LENGTH).optional(),
  permission: PermissionSchema.optional(),
  confirm: z.boolean().optional(),
  undo: z.boolean().optional(),
  timeoutMs: z.number().positive().max(limits.MAX_TIMEOUT_MS).optional(),
});
export type PageAbility = z.infer<typeof PageAbility>;

/** What a tab offers at this moment. It feeds only this visitor's own conversation. */
export const Page = z.object({
  /** Origin and path, without the query or fragment. */
  url: z.string().max(2_000),
  locale: z.string().max(35).optional(),
  context: createBoundedObject(limits.MAX_CONTEXT_LENGTH).default({}),
  abilities: z.array(PageAbility).max(limits.MAX_ABILITIES),
});
export type Page = z.infer<typeof Page>;

const Envelope = z.object({
  /** The visitor's secret. The server keeps only its digest. */
  token: Id,
  /** Survives a reload and a navigation, and differs between tabs. */
  tab: Id,
  /** The JWT from `setTokenProvider`, absent for a guest. */
  identity: z.string().max(16_000).optional(),
  /** On a repeat: milliseconds since the first attempt. A repeat that began before a database restore is refused. */
  ageMs: z.number().min(0).optional(),
});
type Envelope = z.infer<typeof Envelope>;

const defineCommand = <Shape extends z.ZodRawShape>(shape: Shape) => Envelope.extend(shape);

export const commandSchemas = {
  /** The event stream. With `poll`, it ends after its first events, for networks that hold streams back. */
  events: defineCommand({ conversation: Id, after: z.int().min(0), poll: z.boolean().optional() }),
  /** Also makes this tab the one whose abilities the conversation uses. */
  send: defineCommand({
    conversation: Id,
    id: Id,
    text: z.string().trim().min(1).max(limits.MAX_MESSAGE_LENGTH),
    page: Page,
  }),
  /** The abilities, context or address changed. After a navigation, this is what lets the model go on. */
  page: defineCommand({ conversation: Id, page: Page }),
  search: defineCommand({ query: z.string().max(limits.MAX_MESSAGE_LENGTH), page: Page }),
  /** Proposes a call without the model: from a form or the debug panel, or for the browser's own agent. */
  run: defineCommand({
    conversation: Id,
    id: Id,
    tool: z.string().max(128),
    args: Args,
    via: z.enum(['command', 'agent']),
    page: Page,
  }),
  undo: defineCommand({ call: Id, page: Page }),
  /**
   * Confirming moves the call to this tab, with `args` as an edit. With a `claimant` it is also a claim, which saves
   * a round trip. `missing`: its ability did not come back.
   */
  decide: defineCommand({
    call: Id,
    answer: z.enum(['confirm', 'decline', 'withdraw', 'missing']),
    args: Args.optional(),
    claimant: Id.optional(),
    page: Page.optional(),
  }),
  /**
   * Asks to start a `ready` call; one claimant wins. The winner may ask again, after a lost reply or before a
   * retry, and is granted it again only if policy still allows it.
   */
  claim: defineCommand({ call: Id, claimant: Id, page: Page.optional() }),
  /** With `leaving`, the page is navigating, and the model waits briefly for the next page's abilities. */
  settle: defineCommand({
    call: Id,
    claimant: Id,
    outcome: z.object({ state: z.enum(OUTCOME_STATES), result: z.string().optional() }),
    leaving: z.boolean().optional(),
    page: Page.optional(),
  }),
  /** Ends the reply, and cancels the turn's calls that have not started and are not with staff. */
  stop: defineCommand({ conversation: Id }),
  /** Asks the model again after a failure or a stop. No call is repeated. */
  retry: defineCommand({ conversation: Id, page: Page }),
  history: defineCommand({ conversation: Id, before: z.int().min(0) }),
  conversations: defineCommand({}),
  /** Cancels this visitor's waiting calls, and makes the token useless. It needs no identity. */
  reset: defineCommand({}),
};

export type CommandName = keyof typeof commandSchemas;
export type Command<Name extends CommandName> = z.infer<(typeof commandSchemas)[Name]>;
export type CommandBody<Name extends CommandName> = Omit<
  z.input<(typeof commandSchemas)[Name]>,
  keyof Envelope
>;
