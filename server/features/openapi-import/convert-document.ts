import { on } from 'node:events';
import type { ImportProgress } from '../../../protocol/admin/openapi.ts';
import { createInvalidRequestError, ApiError } from '../../platform/errors.ts';
import { startWorker } from '../../platform/start-worker.ts';
import type {
  ConvertedOperation,
  DocumentSummary,
  WorkerMessage,
  SkippedOperation,
  ConversionTask,
} from './worker-messages.ts';

export type Conversion = DocumentSummary & { outcomes: (ConvertedOperation | SkippedOperation)[] };

const CONVERSION_TIMEOUT_MS = 120_000;
const MAX_HEAP_MB = 1_536;

/** Converts a document in a worker thread, which is terminated after `CONVERSION_TIMEOUT_MS` or above `MAX_HEAP_MB`. */
export async function convertDocument(
  task: ConversionTask,
  onProgress: (step: ImportProgress) => void,
  signal: AbortSignal,
): Promise<Conversion> {
  const worker = startWorker('features/openapi-import', {
    workerData: task,
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
  });
  const timeoutSignal = AbortSignal.timeout(CONVERSION_TIMEOUT_MS);
  const conversion: Conversion = { title: '', baseUrl: '', total: 0, outcomes: [] };
  try {
    for await (const [data] of on(worker, 'message', { signal: AbortSignal.any([signal, timeoutSignal]) })) {
      const workerMessage = data as WorkerMessage;
      if (workerMessage.type === 'error') {
        const { code, message, issues } = workerMessage.error;
        throw new ApiError(400, code, message, { issues });
      }
      if (workerMessage.type === 'summary') Object.assign(conversion, workerMessage);
      else conversion.outcomes.push(workerMessage.outcome);
      onProgress({ stage: 'converting', done: conversion.outcomes.length, total: conversion.total });
      if (conversion.outcomes.length === conversion.total) break;
    }
    return conversion;
  } catch (error) {
    if (timeoutSignal.aborted || (error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY')
      throw createInvalidRequestError(
        'The document takes too much time or memory to read. Split it, or give it as JSON.',
      );
    throw error;
  } finally {
    // Not awaited: the result does not depend on the exit, and `terminate` never rejects.
    void worker.terminate();
  }
}
