import { createListSchema } from '../../../../protocol/admin/lists.ts';
import { LIVE_TOPICS, SeenOrigin, type LiveTopic } from '../../../../protocol/admin/live.ts';
import type { Catalog } from '../../../catalog/catalog.ts';
import type { Store } from '../../../platform/database/store.ts';
import type { EventStreams } from '../../../platform/http/event-streams.ts';
import type { DiscoveryLog } from '../../../tools/discovery/discovery-log.ts';
import { isAllowedOrigin } from '../../http/origins.ts';
import { defineRoute, type Route } from '../routing/define-route.ts';

export interface LiveRouteDependencies {
  store: Store;
  catalog: Catalog;
  streams: EventStreams;
  discoveryLog: DiscoveryLog;
}

/** Changes within this window are sent as one event per topic. */
const BATCH_WINDOW_MS = 200;
/** The console then reconnects, which authenticates it again. */
const STREAM_LIFETIME_MS = 5 * 60_000;

export const createLiveRoutes = ({
  store,
  streams,
  discoveryLog,
  catalog,
}: LiveRouteDependencies): Route[] => [
  defineRoute({
    method: 'GET',
    path: '/events',
    summary: 'Follow changes, as server-sent events that name what to load again.',
    role: 'approver',
    produces: ['text/event-stream'],
    handle({ context }) {
      const stream = streams.open(context, STREAM_LIFETIME_MS);
      const changedTopics = new Set<LiveTopic>();
      let timer: NodeJS.Timeout | undefined;
      const flushTopics = () => {
        timer = undefined;
        for (const topic of changedTopics) stream.send({ topic });
        changedTopics.clear();
      };
      for (const topic of LIVE_TOPICS)
        stream.onEnd(
          store.subscribe(topic, () => {
            changedTopics.add(topic);
            timer ??= setTimeout(flushTopics, BATCH_WINDOW_MS);
          }),
        );
      stream.onEnd(() => clearTimeout(timer));
      return stream.response;
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/origins',
    summary: 'List the origins that the widget has connected from, or was refused from.',
    reply: createListSchema(SeenOrigin),
    handle: async () => ({
      items: [...(await discoveryLog.listOrigins())].map(([origin, discovery]) => ({
        origin,
        ...discovery,
        allowed: isAllowedOrigin(catalog.current.settings, origin),
      })),
      nextCursor: null,
    }),
  }),
];
