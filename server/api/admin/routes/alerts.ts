import { z } from 'zod';
import { Alert, AlertQuery } from '../../../../protocol/admin/alerts.ts';
import { createListSchema } from '../../../../protocol/admin/lists.ts';
import type { Store } from '../../../platform/database/store.ts';
import type { Environment } from '../../../platform/environment.ts';
import { dismissAlert, listAlerts } from '../../../platform/outbox/alerts.ts';
import { parseInput } from '../../../platform/errors.ts';
import { defineRoute, type Route } from '../routing/define-route.ts';

const AlertParams = z.object({ kind: Alert.shape.kind });

export interface AlertRouteDependencies {
  store: Store;
  env: Environment;
}

export const createAlertRoutes = ({ store, env }: AlertRouteDependencies): Route[] => [
  defineRoute({
    method: 'GET',
    path: '/alerts',
    summary: 'List the conditions that need an owner’s attention.',
    query: AlertQuery,
    reply: createListSchema(Alert),
    handle: async ({ query: { includeDismissed } }) => ({
      items: await listAlerts(store, { trustedProxies: env.SYNCANIX_TRUSTED_PROXIES, includeDismissed }),
      nextCursor: null,
    }),
  }),
  defineRoute({
    method: 'DELETE',
    path: '/alerts/:kind',
    summary: 'Dismiss an alert. If its condition recurs, it returns on the next UTC day.',
    handle: ({ params }) => dismissAlert(store, parseInput(AlertParams, params).kind),
  }),
];
