import { z } from 'zod';
import { ListQuery, createListSchema } from './lists.ts';
import { PlainUrl } from './urls.ts';

const DEFAULT_EVENTS = [
  'conversation.started',
  'approval.requested',
  'call.finished',
  'policy.changed',
] as const;
export const WEBHOOK_EVENTS = [...DEFAULT_EVENTS, 'alert.raised'] as const;
export type WebhookEvent = (typeof WEBHOOK_EVENTS)[number];

export const WebhookName = z
  .string()
  .regex(/^[\w.-]{1,64}$/, 'Must have up to 64 letters, digits, _, - and .');

export const Webhook = z.strictObject({
  url: PlainUrl,
  events: z
    .array(z.enum(WEBHOOK_EVENTS))
    .min(1)
    .default([...DEFAULT_EVENTS]),
  enabled: z.boolean().default(true),
});
export type Webhook = z.infer<typeof Webhook>;

export const WebhookView = Webhook.extend({
  name: z.string(),
  /** Include it in a PUT, so that a stale save is rejected. 0 rejects a name that already exists. */
  version: z.int(),
  /** Present only in the reply that generated it: to the first PUT, or to a rotation. */
  secret: z.string().optional(),
});
export type WebhookView = z.infer<typeof WebhookView>;

export const Attempt = z.object({
  at: z.string(),
  ms: z.int(),
  /** Null if there was no response, and then `error` gives the cause. */
  status: z.int().nullable(),
  error: z.string().nullable(),
  /** Present if the owner asked for it with `POST /api/deliveries/:id/retry`. */
  manual: z.literal(true).optional(),
  /** Counts from 1. Of the manual attempts, the log keeps only the latest 20. */
  number: z.int(),
});
export type Attempt = z.infer<typeof Attempt>;

export const isSuccessfulAttempt = ({ status }: Pick<Attempt, 'status'>): boolean =>
  status !== null && status >= 200 && status < 300;

const DeliveryState = z.enum(['pending', 'delivered', 'failed']);

export const Delivery = z.object({
  /** The `webhook-id` header, the same on every attempt. */
  id: z.string(),
  webhook: z.string(),
  /** An event's name, or `webhook.test`. */
  type: z.string(),
  state: DeliveryState,
  /** The body, exactly as it is signed. */
  payload: z.string(),
  attempts: z.array(Attempt),
  createdAt: z.string(),
  /** Null once it has ended, and while its webhook is switched off. */
  nextAttemptAt: z.string().nullable(),
});
export type Delivery = z.infer<typeof Delivery>;

export const DeliveryQuery = ListQuery.extend({ state: DeliveryState.optional() });
export const DeliveryList = createListSchema(Delivery);
