import { pino, type DestinationStream, type Logger } from 'pino';
import { getRequestId } from './request-context.ts';

export type { Logger };

/** Errors from drivers and providers carry request bodies and rows, so only these fields are logged. */
function serializeError(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const { name, code, message, stack } = error as NodeJS.ErrnoException;
  return { type: name, code, message, stack };
}

/** A write error, as on a full disk, must not terminate the process. */
const standardOutput = process.stdout.on('error', () => {});

/** Writes JSON lines. A line that is written for an HTTP request has its `requestId`. */
export function createLogger(level: string, destination: DestinationStream = standardOutput): Logger {
  return pino(
    {
      level,
      base: undefined,
      serializers: { err: serializeError },
      mixin: () => ({ requestId: getRequestId() }),
    },
    destination,
  );
}
