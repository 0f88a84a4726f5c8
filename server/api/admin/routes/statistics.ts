import { Backlog, Statistics, StatisticsQuery } from '../../../../protocol/admin/statistics.ts';
import type { Catalog } from '../../../catalog/catalog.ts';
import { countCallsAwaitingStaff, readDailyStatistics } from '../../../features/audit/statistics.ts';
import type { Store } from '../../../platform/database/store.ts';
import { defineRoute, type Route } from '../routing/define-route.ts';

export interface StatisticsRouteDependencies {
  store: Store;
  catalog: Catalog;
}

export function createStatisticsRoutes({ catalog, store }: StatisticsRouteDependencies): Route[] {
  return [
    defineRoute({
      method: 'GET',
      path: '/statistics',
      summary: 'Count calls and model tokens by UTC day.',
      query: StatisticsQuery,
      reply: Statistics,
      async handle({ query }) {
        const days = await readDailyStatistics(store.db, query.days);
        return { awaitingStaff: await countCallsAwaitingStaff(store.db), days };
      },
    }),
    defineRoute({
      method: 'GET',
      path: '/statistics/backlog',
      summary: 'Count the calls that wait for staff.',
      role: 'approver',
      reply: Backlog,
      async handle() {
        const { killSwitch, paused } = catalog.current.settings;
        return { awaitingStaff: await countCallsAwaitingStaff(store.db), killSwitch, paused };
      },
    }),
  ];
}
