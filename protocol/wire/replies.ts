// The server's reply to each command.
import * as z from 'zod/mini';
import { CallItem, Item, Offer } from './events.ts';

const emptyReply = z.object({});
const callReply = z.object({ call: CallItem });
/** `work` is the `BrowserRequest` of a browser-run call. The lazily loaded relay parses it. */
const claimReply = z.object({ call: CallItem, granted: z.boolean(), work: z.optional(z.unknown()) });

export const replySchemas = {
  send: emptyReply,
  /** For each ability of the page, what policy decides. `reason` is an English sentence for the site's owner. */
  page: z.object({
    abilities: z.array(z.object({ name: z.string(), decision: z.string(), reason: z.string() })),
  }),
  search: z.object({ tools: z.array(Offer) }),
  run: callReply,
  undo: callReply,
  decide: claimReply,
  preview: callReply,
  claim: claimReply,
  settle: callReply,
  stop: emptyReply,
  retry: emptyReply,
  history: z.object({ items: z.array(Item), more: z.number() }),
  conversations: z.object({
    items: z.array(z.object({ id: z.string(), title: z.string(), at: z.number() })),
  }),
  reset: emptyReply,
};
export type Reply<Name extends keyof typeof replySchemas> = z.infer<(typeof replySchemas)[Name]>;

/**
 * The body of any status but 200. A 5xx or a lost connection is safe to retry. `code` is an `ErrorCode` of
 * protocol/errors.ts, parsed as any string because a later release can add one. After `invalid_token` (401) the JWT is
 * invalid or expired. After `identity_changed` (409) the visitor token is bound to another user, and must be replaced.
 */
export const Failure = z.object({
  error: z.object({ code: z.string(), message: z.string(), retryAfterMs: z.optional(z.number()) }),
});
export type Failure = z.infer<typeof Failure>['error'];
