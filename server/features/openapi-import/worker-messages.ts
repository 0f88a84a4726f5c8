// The messages between an import and its worker thread.
import type { Concern } from '../../../protocol/admin/openapi.ts';
import type { ErrorDetail } from '../../../protocol/errors.ts';
import type { HttpTool } from '../../../protocol/tools/http.ts';
import type { ResponseShape } from './response-shape.ts';
import type { SourceUrls } from './servers.ts';

export interface ConversionTask extends SourceUrls {
  text: string;
}

export interface OperationKey {
  /** Such as `GET /orders/{id}`. */
  operation: string;
  /** The `operationId`, or an empty string. */
  id: string;
}

export type ConvertedOperation = OperationKey & {
  tool: HttpTool;
  concern?: Concern;
  responseShape?: ResponseShape;
  suggestedOutput?: string[];
};
export type SkippedOperation = OperationKey & { reason: string };

export interface DocumentSummary {
  title: string;
  baseUrl: string;
  total: number;
}

/** One summary, then one message per operation, so that deserializing a message never blocks the main thread for long. */
export type WorkerMessage =
  | ({ type: 'summary' } & DocumentSummary)
  | { type: 'operation'; outcome: ConvertedOperation | SkippedOperation }
  | { type: 'error'; error: ErrorDetail };
