import type { Logger } from 'pino';
import { DeleteResult, DryRunQuery } from '../../../../protocol/admin/dry-run.ts';
import { createListSchema, ListQuery } from '../../../../protocol/admin/lists.ts';
import {
  ImportedApiView,
  ImportResult,
  OpenApiImport,
  ReviewDecision,
  ReviewList,
  type ImportEvent,
  type ImportProgress,
} from '../../../../protocol/admin/openapi.ts';
import { maskRecord } from '../../../../tool-runtime/credentials/records.ts';
import { MAX_DOCUMENT_BYTES } from '../../../../protocol/limits.ts';
import { paginateByName } from '../../../platform/database/paging.ts';
import { defineRoute, type Route } from '../routing/define-route.ts';
import { changeOrDryRun, type DryRunDependencies } from '../routing/dry-run.ts';
import { ApiError, createNotFoundError } from '../../../platform/errors.ts';
import type { EventStream, EventStreams } from '../../../platform/http/event-streams.ts';
import {
  createOpenApiImporter,
  type OpenApiImporterDependencies,
} from '../../../features/openapi-import/importer.ts';
import { validateInheritance } from '../../../tools/inheritance/validate-inheritance.ts';
import { getImportedTools } from '../../../features/openapi-import/imported-tools.ts';
import { listToolsToReview, stageReviewDecision } from '../../../features/openapi-import/review.ts';

export interface OpenApiRouteDependencies extends OpenApiImporterDependencies, DryRunDependencies {
  streams: EventStreams;
  log: Logger;
}

const STREAM_LIFETIME_MS = 10 * 60_000;
const MAX_PROGRESS_EVENTS_PER_STAGE = 50;

const shouldSendProgress = ({ done, total }: ImportProgress) =>
  done === total || done % Math.ceil(total / MAX_PROGRESS_EVENTS_PER_STAGE) === 0;

export function createOpenApiRoutes(dependencies: OpenApiRouteDependencies): Route[] {
  const { catalog, streams, log } = dependencies;
  const importer = createOpenApiImporter(dependencies);

  async function streamImport(stream: EventStream, request: OpenApiImport, actorName: string): Promise<void> {
    const sendEvent = (event: ImportEvent) => stream.send(event);
    try {
      const result = await importer.importDocument(request, actorName, (progress) => {
        if (shouldSendProgress(progress)) sendEvent({ type: 'progress', ...progress });
      });
      sendEvent({ type: 'result', result });
    } catch (error) {
      if (error instanceof ApiError) {
        sendEvent({ type: 'error', error: error.toDetail() });
      } else {
        log.error({ err: error, name: request.name }, 'OpenAPI import failed');
        const message = 'The import failed. The server’s log has the cause.';
        sendEvent({ type: 'error', error: { code: 'internal', message } });
      }
    }
    stream.end();
  }

  return [
    defineRoute({
      method: 'POST',
      path: '/openapi',
      summary: 'Import an OpenAPI document’s operations as tools, or preview that.',
      body: OpenApiImport,
      reply: ImportResult,
      produces: ['text/event-stream'],
      // Allows for the escapes that JSON encoding adds to the document.
      maxBytes: 1.5 * MAX_DOCUMENT_BYTES,
      handle({ body, actor, context }) {
        if (!context.req.header('accept')?.startsWith('text/event-stream'))
          return importer.importDocument(body, actor.name);
        const stream = streams.open(context, STREAM_LIFETIME_MS);
        // Not awaited, so that the response starts now. It reports every error on `stream`, and never rejects.
        void streamImport(stream, body, actor.name);
        return stream.response;
      },
    }),
    defineRoute({
      method: 'GET',
      path: '/openapi',
      summary: 'List the imported OpenAPI documents, by name.',
      query: ListQuery,
      reply: createListSchema(ImportedApiView),
      handle: ({ query }) =>
        paginateByName(
          [...catalog.current.apis].map(([name, api]) => ({
            name,
            ...maskRecord('apis', api),
            tools: getImportedTools(catalog.current, name).size,
          })),
          query,
        ),
    }),
    defineRoute({
      method: 'DELETE',
      path: '/openapi/:name',
      summary: 'Delete an import and its tools.',
      query: DryRunQuery,
      reply: DeleteResult,
      handle: ({ params: { name }, query, actor }) =>
        changeOrDryRun(dependencies, { actor, query }, (draft) => {
          if (!draft.current.apis.has(name)) throw createNotFoundError('Import', name);
          for (const toolName of getImportedTools(draft.current, name).keys())
            draft.remove('tools', toolName);
          draft.remove('apis', name);
          validateInheritance(draft);
          return {};
        }),
    }),
    defineRoute({
      method: 'GET',
      path: '/import-review',
      summary: 'List the enabled tools that a new import would create disabled.',
      reply: ReviewList,
      handle: async () => ({ items: await listToolsToReview(catalog.current) }),
    }),
    defineRoute({
      method: 'POST',
      path: '/import-review',
      summary: 'Disable imported tools or leave them enabled, and take them off the review list.',
      query: DryRunQuery,
      body: ReviewDecision,
      reply: DeleteResult,
      handle: ({ body, query, actor }) =>
        changeOrDryRun(dependencies, { actor, query }, (draft) => {
          stageReviewDecision(draft, body);
          return {};
        }),
    }),
  ];
}
