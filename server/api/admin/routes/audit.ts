import type { Logger } from 'pino';
import {
  AuditExportQuery,
  AuditList,
  AuditQuery,
  Erasure,
  Subject,
} from '../../../../protocol/admin/audit.ts';
import type { Store } from '../../../platform/database/store.ts';
import { defineRoute, type Route } from '../routing/define-route.ts';
import { ApiError } from '../../../platform/errors.ts';
import { sendDownload, DOWNLOAD_CONTENT_TYPES } from '../../../platform/http/download.ts';
import { iterateAuditPages, readAuditPage } from '../../../features/audit/audit-log.ts';
import { formatCsv, formatJsonLines } from '../../../features/audit/formats.ts';
import { eraseVisitorData, hasStoredData, exportVisitorData } from '../../../features/audit/visitor-data.ts';
import { expandVisitorId } from '../../../features/audit/visitor-id.ts';

export interface AuditRouteDependencies {
  store: Store;
  log: Logger;
}

export function createAuditRoutes({ store, log }: AuditRouteDependencies): Route[] {
  /** Throws a 404 for a subject without data, so that a mistyped ID does not look like a successful erasure. */
  async function resolveSubject(query: Subject): Promise<Subject> {
    const subject = await expandVisitorId(store, query);
    if (await hasStoredData(store.db, subject)) return subject;
    throw new ApiError(
      404,
      'not_found',
      `No data is stored for this ${subject.visitor ? 'visitor' : 'user'}.`,
    );
  }

  return [
    defineRoute({
      method: 'GET',
      path: '/audit',
      summary: 'List calls and changes together, newest first.',
      query: AuditQuery,
      reply: AuditList,
      handle: async ({ query }) => readAuditPage(store.db, await expandVisitorId(store, query)),
    }),
    defineRoute({
      method: 'GET',
      path: '/audit/export',
      summary: 'Download all entries that match, as JSON Lines or CSV.',
      query: AuditExportQuery,
      produces: Object.values(DOWNLOAD_CONTENT_TYPES),
      async handle({ query: { format, ...filter }, context }) {
        const pages = iterateAuditPages(store.db, await expandVisitorId(store, filter));
        const chunks = format === 'csv' ? formatCsv(pages) : formatJsonLines(pages);
        return sendDownload(context, { name: 'audit', format, log }, chunks);
      },
    }),
    defineRoute({
      method: 'GET',
      path: '/visitor-data',
      summary: 'Download all that is stored of one visitor or user, as JSON Lines.',
      query: Subject,
      produces: [DOWNLOAD_CONTENT_TYPES.jsonl],
      handle: async ({ query, context }) =>
        sendDownload(
          context,
          { name: 'visitor-data', format: 'jsonl', log },
          formatJsonLines(exportVisitorData(store.db, await resolveSubject(query))),
        ),
    }),
    defineRoute({
      method: 'DELETE',
      path: '/visitor-data',
      summary: 'Erase all that is stored of one visitor or user.',
      query: Subject,
      reply: Erasure,
      handle: async ({ query, actor }) => eraseVisitorData(store, actor.name, await resolveSubject(query)),
    }),
  ];
}
