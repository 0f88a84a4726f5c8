import type { ServerResponse } from 'node:http';

interface SendBacklog {
  bytes: number;
  drained: Promise<void>;
  /** Stops tracking the response. */
  release(): void;
}

export interface SendBuffers {
  /** Writes `text`, unless `response` has ended. May drop this or another slow reader. */
  write(response: ServerResponse, text: string): void;
  /** Undefined unless `response` has backpressure. Resolves when it has drained or is dropped. */
  getDrain(response: ServerResponse): Promise<void> | undefined;
}

const MAX_BYTES_PER_RESPONSE = 2_000_000;
const MAX_TOTAL_BYTES = 32_000_000;

/**
 * Bounds the memory that slow readers use. A reader is dropped if its backlog exceeds 2 MB or lasts `stallMs`, or
 * if it is the oldest when all backlogs together exceed 32 MB. It can reconnect and resume.
 */
export function createSendBuffers({ stallMs }: { stallMs: number }): SendBuffers {
  /** Oldest first. */
  const backlogs = new Map<ServerResponse, SendBacklog>();
  let totalBytes = 0;

  function dropReader(response: ServerResponse): void {
    backlogs.get(response)?.release();
    response.destroy();
  }

  function trackBacklog(response: ServerResponse): SendBacklog {
    const { promise: drained, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(dropReader, stallMs, response).unref();
    const backlog = { bytes: 0, drained, release: releaseBacklog };
    function releaseBacklog(): void {
      clearTimeout(timer);
      response.off('drain', releaseBacklog).off('close', releaseBacklog);
      backlogs.delete(response);
      totalBytes -= backlog.bytes;
      resolve();
    }
    response.on('drain', releaseBacklog).on('close', releaseBacklog);
    backlogs.set(response, backlog);
    return backlog;
  }

  return {
    write(response, text) {
      if (response.writableEnded || response.destroyed) return;
      if (response.writableLength > MAX_BYTES_PER_RESPONSE) return dropReader(response);
      if (response.write(text)) return;

      const backlog = backlogs.get(response) ?? trackBacklog(response);
      totalBytes += response.writableLength - backlog.bytes;
      backlog.bytes = response.writableLength;
      for (const oldest of backlogs.keys()) {
        if (totalBytes <= MAX_TOTAL_BYTES) break;
        dropReader(oldest);
      }
    },

    getDrain: (response) => backlogs.get(response)?.drained,
  };
}
