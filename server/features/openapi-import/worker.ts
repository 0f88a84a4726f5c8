// Worker thread entry point. Parsing a large document takes seconds, and must not block the main thread.
import { parentPort, workerData } from 'node:worker_threads';
import { createInvalidRequestError, ApiError } from '../../platform/errors.ts';
import {
  getKeywords,
  isTrue,
  parseApiDocument,
  toTrimmedText,
  UnsupportedOperationError,
  type ApiDocument,
} from './document.ts';
import type {
  ConvertedOperation,
  WorkerMessage,
  SkippedOperation,
  ConversionTask,
} from './worker-messages.ts';
import { listOperations, type Operation } from './operations.ts';
import { suggestOutput } from '../output-suggestion/suggest-output.ts';
import { getResponseSchema, getResponseShape } from './response-shape.ts';
import { findConcern } from './concerns.ts';
import { listHeadlines } from './operation-text.ts';
import { findSecretField } from './secret-fields.ts';
import { getBaseUrl } from './servers.ts';
import { convertOperation } from './convert-operation.ts';

const MAX_OPERATIONS = 20_000;

const task = workerData as ConversionTask;
const postToParent = (message: WorkerMessage) => parentPort?.postMessage(message);

function convertOrSkip(document: ApiDocument, operation: Operation): ConvertedOperation | SkippedOperation {
  const key = { operation: operation.key, id: operation.id };
  try {
    const tool = convertOperation(document, operation, task);
    const fields = operation.readFields();
    const responseSchema = getResponseSchema(document, fields);
    return {
      ...key,
      tool,
      suggestedOutput: suggestOutput(responseSchema, document.root),
      responseShape: operation.method === 'GET' ? getResponseShape(document, fields) : undefined,
      concern: findConcern({
        method: operation.method,
        path: operation.path,
        names: [operation.id, ...listHeadlines(tool)],
        isDeprecated: isTrue(fields.deprecated),
        secretReplyField: findSecretField(document, responseSchema),
      }),
    };
  } catch (error) {
    if (error instanceof UnsupportedOperationError || error instanceof ApiError)
      return { ...key, reason: error.message };
    throw error;
  }
}

try {
  const document = parseApiDocument(task.text);
  const operations = listOperations(document);
  if (!operations.length) throw createInvalidRequestError('The document has no operations under "paths".');
  if (operations.length > MAX_OPERATIONS)
    throw createInvalidRequestError(`The document has more than ${MAX_OPERATIONS} operations.`);
  const title = toTrimmedText(getKeywords(document.root.info).title).slice(0, 200);
  postToParent({
    type: 'summary',
    title,
    baseUrl: getBaseUrl(document, task) || '/',
    total: operations.length,
  });
  for (const operation of operations)
    postToParent({ type: 'operation', outcome: convertOrSkip(document, operation) });
} catch (error) {
  if (!(error instanceof ApiError)) throw error;
  postToParent({ type: 'error', error: error.toDetail() });
}
