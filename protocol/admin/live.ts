import { z } from 'zod';

/** `GET /api/events` sends `{ topic }` when something of that kind may have changed. */
export const LIVE_TOPICS = [
  'catalog',
  'calls',
  'conversations',
  'usage',
  'sightings',
  'deliveries',
  'team',
  'alerts',
  'connections',
] as const;
export type LiveTopic = (typeof LIVE_TOPICS)[number];

/** An origin that the widget has connected from. `accepted` applies to its last request, and `allowed` to the next. */
export const SeenOrigin = z.object({
  origin: z.string(),
  at: z.string(),
  accepted: z.boolean(),
  allowed: z.boolean(),
});
export type SeenOrigin = z.infer<typeof SeenOrigin>;
