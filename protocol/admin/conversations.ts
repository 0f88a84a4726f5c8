import { z } from 'zod';
import { Item } from '../wire/events.ts';
import { ListQuery, createListSchema } from './lists.ts';

export const ConversationView = z.object({
  id: z.string(),
  /** Derived from the visitor's first message, so it is untrusted. */
  title: z.string(),
  visitor: z.string(),
  user: z.string().nullable(),
  updatedAt: z.string(),
});
export type ConversationView = z.infer<typeof ConversationView>;

export const ConversationQuery = ListQuery.extend({
  visitor: z.string().optional(),
  user: z.string().optional(),
});
export const ConversationList = createListSchema(ConversationView);

export const TranscriptQuery = z.object({ before: z.coerce.number().int().min(1).optional() });

/** With `brief`, each call has empty `args`, and no `inputSchema` or `result`. */
export const CallTranscriptQuery = z.object({ brief: z.stringbool().optional() });

/** Oldest first, as the visitor sees them. `more` is the `before` that fetches earlier items, or 0. */
export const Transcript = z.object({
  conversation: ConversationView,
  items: z.array(Item),
  more: z.int(),
});
export type Transcript = z.infer<typeof Transcript>;
