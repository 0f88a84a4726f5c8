import { z } from 'zod';
import { CALL_STATES } from '../calls.ts';
import { CallView } from './calls.ts';
import { ListQuery, createListSchema } from './lists.ts';

/** How many characters of a guest's visitor ID the console shows. Every `visitor` filter accepts that many. */
export const SHORT_VISITOR_ID_LENGTH = 8;

const entryFields = { id: z.string(), at: z.string() };

export const AuditEntry = z.discriminatedUnion('type', [
  CallView.extend({ type: z.literal('call'), ...entryFields }),
  z.object({
    type: z.literal('change'),
    ...entryFields,
    actor: z.string(),
    /** Such as `settings`, `tools`, `secrets`, `team`, `invitations` or `erasures`. */
    collection: z.string(),
    name: z.string(),
    /** `before` is null for a creation, and `after` for a deletion. */
    before: z.unknown(),
    after: z.unknown(),
  }),
]);
export type AuditEntry = z.infer<typeof AuditEntry>;

const Time = z.union([z.iso.datetime({ offset: true }), z.iso.date()], {
  error: 'Expected a date or a time, such as 2026-01-31 or 2026-01-31T09:00:00Z',
});
const filterText = z.string().min(1).max(300).optional();

/** Every given filter must match. Only calls have a state, a visitor and a user. */
export const AuditFilter = z.strictObject({
  type: z.enum(['call', 'change']).optional(),
  /** Its calls, and the changes to its record. */
  tool: filterText,
  state: z.enum(CALL_STATES).optional(),
  visitor: filterText,
  /** Their calls, including those that they made as a guest before signing in. */
  user: filterText,
  /** Who made the change, or who approved or rejected the call, in any letter case. */
  actor: filterText,
  from: Time.optional(),
  /** A time is exclusive. A date includes the whole of that UTC day. */
  to: Time.optional(),
});
export type AuditFilter = z.infer<typeof AuditFilter>;

export const AuditQuery = AuditFilter.extend(ListQuery.shape);
export const AuditList = createListSchema(AuditEntry);
export const AuditExportQuery = AuditFilter.extend({ format: z.enum(['jsonl', 'csv']).default('jsonl') });

/** Whose data to export or erase: one browser's, or that of every browser that a user signed in on. */
export const Subject = z
  .strictObject({ visitor: filterText, user: filterText })
  .refine(({ visitor, user }) => !visitor !== !user, 'Give either visitor or user');
export type Subject = z.infer<typeof Subject>;

/** The number of erased rows of each kind. */
export const Erasure = z.object({
  visitors: z.int(),
  conversations: z.int(),
  calls: z.int(),
  deliveries: z.int(),
  /** Set if copies remain in the database's files for now. It says why; the server removes them by itself. */
  pending: z.string().optional(),
});
export type Erasure = z.infer<typeof Erasure>;
