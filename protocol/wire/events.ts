// What the server streams. The worker parses these, so they are written with zod/mini.
import * as z from 'zod/mini';
import { CALL_STATES } from '../calls.ts';
import { MODES, PERMISSIONS } from '../policy.ts';
import type { Rule } from '../rules.ts';
import { AddressWarning, CallPreview, RecordName } from './call-details.ts';

const JsonObject = z.record(z.string(), z.unknown());
const text = z.string();
const optionalText = z.optional(text);
/** Items are displayed in order of `seq`. An item replaces any earlier one with the same `id`. */
const itemFields = { id: text, seq: z.number() };

/** A tool that the visitor can run from a form, with the arguments extracted from their message. */
export const Offer = z.object({
  name: text,
  title: text,
  description: text,
  inputSchema: JsonObject,
  args: JsonObject,
  /** Words of the message that may be significant, and that `args` does not reflect. */
  unusedWords: z.optional(z.array(text)),
});
export type Offer = z.infer<typeof Offer>;

export const CallItem = z.object({
  type: z.literal('call'),
  ...itemFields,
  tool: text,
  title: text,
  description: text,
  /** `page` is an ability, `browser` an HTTP or MCP call that the worker sends. */
  runsOn: z.enum(['page', 'browser', 'server']),
  permission: z.enum(PERMISSIONS),
  args: JsonObject,
  /** The arguments that the site set. They are shown with `args`, and can't be edited. */
  boundArgs: z.optional(JsonObject),
  /** The source of the labels and the edit form. Absent for a call that needed no approval. */
  inputSchema: z.optional(JsonObject),
  preview: z.optional(CallPreview),
  /** The dialog's question, as it was frozen with the call. */
  question: optionalText,
  recordNames: z.optional(z.array(RecordName)),
  addressWarning: z.optional(AddressWarning),
  /** Incremented when the arguments or the preview change while the visitor is asked. Absent means 0. */
  version: z.optional(z.number()),
  state: z.enum(CALL_STATES),
  /** The visitor must confirm before it starts. Also true of some `ready` calls, such as after staff approval. */
  ask: z.boolean(),
  /** Confirming needs a recent sign-in. `serverTime`, in ms, lets the page judge that despite a wrong clock. */
  stepUp: z.optional(z.object({ maxAuthAgeSeconds: z.number(), serverTime: z.number() })),
  /** Whether the arguments may still be edited. False once staff have approved them. */
  editable: z.boolean(),
  /** The call went to staff, and policy blocks it at present. It can only be withdrawn. */
  held: z.optional(z.boolean()),
  /** The only tab that may claim it. */
  tab: text,
  via: z.enum(['model', 'command', 'agent', 'undo', 'mcp', 'preview']),
  /** The call whose preview this read is. The worker may run it, but it is never displayed. */
  previewOf: optionalText,
  /** The call that this one undoes. Its arguments are that call's. */
  undoOf: optionalText,
  /** The remaining undo window, in ms. */
  undoMs: z.optional(z.number()),
  /** A CallReason. */
  reason: optionalText,
  /** From the team member who decided. */
  note: optionalText,
  /** JSON text or plain text. With `httpError`, it starts with a status line, which earlier widgets read. */
  result: optionalText,
  httpError: z.optional(z.object({ status: z.number(), body: text })),
  /** A PartialResult. */
  partial: z.optional(
    z.object({
      isShortened: z.boolean(),
      shownCount: z.optional(z.number()),
      totalCount: z.optional(z.number()),
      errors: z.optional(z.array(text)),
    }),
  ),
});
export type CallItem = z.infer<typeof CallItem>;

export const NOTICE_CODES = [
  'model_failed',
  'step_limit',
  'stopped',
  'budget_spent',
  'no_match',
  'truncated',
  'truncated_call',
  'refused',
  'unavailable',
  'paused',
  'sign_in',
  'restored',
] as const;
export type NoticeCode = (typeof NOTICE_CODES)[number];

export const Item = z.union([
  z.object({
    type: z.literal('message'),
    ...itemFields,
    role: z.enum(['visitor', 'assistant']),
    text,
    /** The link targets in `text`, as written, whose addresses are known. The visitor must review any other. */
    knownLinks: z.optional(z.array(text)),
  }),
  z.object({ type: z.literal('notice'), ...itemFields, code: z.enum(NOTICE_CODES) }),
  /** Command mode's reply: one tool to fill in, or several to choose from. */
  z.object({ type: z.literal('offer'), ...itemFields, tools: z.array(Offer) }),
  CallItem,
]);
export type Item = z.infer<typeof Item>;

const NarrowedRule = JsonObject as z.ZodMiniType<unknown> as z.ZodMiniType<Rule>;

/** First on every stream, and again whenever it changes. */
export const Setup = z.object({
  type: z.literal('setup'),
  /** The entry file of this server's widget, such as `assets/chat-HASH.js`. A widget with another one is outdated. */
  widgetFile: optionalText,
  assistant: z.object({
    name: text,
    greeting: text,
    suggestions: z.array(text),
    /** False in command mode. */
    ai: z.boolean(),
    /** Whether abilities are offered to the browser's own agent. */
    webMcp: z.boolean(),
  }),
  policy: z.object({
    killSwitch: z.boolean(),
    paused: z.boolean(),
    /** An ability that is not listed has the default governance. */
    abilities: z.array(
      z.object({
        name: text,
        enabled: z.boolean(),
        permission: z.nullable(z.enum(PERMISSIONS)),
        mode: z.nullable(z.enum(MODES)),
        /** Partially evaluated for this visitor's claims: only conditions on the page's context remain. */
        rule: z.nullable(NarrowedRule),
        /** Partially evaluated like `rule`. Those that can't apply to this visitor are omitted. */
        modeRules: z.optional(z.array(z.object({ when: NarrowedRule, mode: z.enum(MODES) }))),
        maxAuthAgeSeconds: z.optional(z.number()),
      }),
    ),
  }),
  /** Calls from the signed-in user's MCP clients that await their confirmation, or did earlier on this stream. */
  mcpCalls: z.optional(z.array(CallItem)),
});
export type Setup = z.infer<typeof Setup>;

export const ServerEvent = z.union([
  Setup,
  /**
   * The changes since the revision in `after`; resume from `rev`. If `more` is present, it is a full sync with the latest
   * items and every open call, and `more` is the `before` that fetches earlier items, or 0 if there are none.
   */
  z.object({
    type: z.literal('sync'),
    rev: z.number(),
    items: z.array(Item),
    /** A model reply is in progress or pending. */
    busy: z.boolean(),
    more: z.optional(z.number()),
  }),
  /**
   * Text of the streaming reply, starting at `offset`. It can overlap earlier deltas, or leave a gap that a later one
   * fills. The finished message is an item with this `id`. If `busy` ends or another `id` starts without that item, the
   * text is discarded.
   */
  z.object({ type: z.literal('delta'), ...itemFields, offset: z.number(), text }),
]);
export type ServerEvent = z.infer<typeof ServerEvent>;
