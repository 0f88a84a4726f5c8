// What a person is shown beside a call's arguments, in the widget and in the console.
import * as z from 'zod/mini';

export const PreviewField = z.object({
  /** Absent if the label is derived from `path`. */
  label: z.optional(z.string()),
  /** The path in the read's result, such as `customer.name`. Absent for a page's preview. */
  path: z.optional(z.string()),
  value: z.unknown(),
  /** The argument that replaces `value`, which is then shown as the old value beside the new one. */
  replacedBy: z.optional(z.string()),
  /** `value` lacks its end, or some of its items. */
  isTruncated: z.optional(z.boolean()),
});
export type PreviewField = z.infer<typeof PreviewField>;

export const CallPreview = z.object({
  /**
   * `pending` and `slow` have no result yet, and only `pending` delays Confirm. `unavailable`: policy does not let
   * this visitor make the read.
   */
  state: z.enum(['pending', 'slow', 'ready', 'failed', 'unavailable']),
  /** Who read the record. Only `server` is beyond the visitor's control. */
  source: z.enum(['server', 'browser', 'page']),
  fields: z.array(PreviewField),
  /** Fields are missing, because of a size limit or because the API sent only a part of the record. */
  isTruncated: z.optional(z.boolean()),
  /** The status of a failed read, such as 404. */
  httpStatus: z.optional(z.number()),
});
export type CallPreview = z.infer<typeof CallPreview>;

/** The name, from an earlier result, of the record whose ID is at `path` in the arguments. */
export const RecordName = z.object({
  path: z.array(z.union([z.string(), z.number()])),
  name: z.string(),
  /** Only results that the visitor's browser reported give this name. */
  isFromBrowser: z.optional(z.boolean()),
});
export type RecordName = z.infer<typeof RecordName>;

/** Why the visitor must see the addresses in a call that the model proposed. */
export const AddressWarning = z.object({
  /** `composed`: only a result named the addresses, and the call has other values that the model wrote. */
  reason: z.enum(['unknown', 'composed']),
  addresses: z.array(z.string()),
});
export type AddressWarning = z.infer<typeof AddressWarning>;
