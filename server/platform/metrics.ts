import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import { isOpenState, type CallState } from '../../protocol/calls.ts';
import type { ErrorCode } from '../../protocol/errors.ts';
import type { Logger } from './logger.ts';

interface CallSummary {
  id: string;
  toolName: string;
  kind: string;
  state: CallState;
  reason?: string;
}

/** This process's Prometheus metrics. Neither they nor their log lines contain text from a visitor or a tool. */
export interface Metrics {
  readonly registry: Registry;
  /** Idempotent. Process metrics sample the event loop continuously, so they start at the first scrape. */
  enableProcessMetrics(): void;
  /** Registers the gauge `syncanix_<name>`. Each scrape calls `readValue`. */
  registerGauge(name: string, help: string, readValue: () => number | Promise<number>): void;
  /** Counts and logs `call` if its new state is final. */
  recordCallTransition(call: CallSummary): void;
  /** Counts an error response. */
  recordError(code: ErrorCode): void;
  recordModelRequest(
    outcome: 'ok' | 'failed' | 'stopped',
    durationMs: number,
    tokenCounts: { input: number; output: number; cachedInput?: number },
  ): void;
  recordFallbackRequest(): void;
}

export function createMetrics(log: Logger): Metrics {
  const registry = new Registry();
  const defineMetric = <Label extends string>(name: string, help: string, ...labelNames: Label[]) => ({
    name: `syncanix_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const calls = new Counter(defineMetric('calls_total', 'Calls that ended.', 'kind', 'state'));
  const errors = new Counter(defineMetric('errors_total', 'Requests that were refused or failed.', 'code'));
  const tokens = new Counter(defineMetric('model_tokens_total', 'Model tokens.', 'direction'));
  const cachedTokens = new Counter(
    defineMetric('model_cached_tokens_total', 'Input tokens that the provider read from its cache.'),
  );
  const fallbackRequests = new Counter(
    defineMetric('model_fallback_requests_total', 'Requests to the fallback model.'),
  );
  const modelSeconds = new Histogram({
    ...defineMetric('model_request_seconds', 'Model requests, to the end of the reply.', 'outcome'),
    buckets: [0.25, 0.5, 1, 2, 5, 10, 30, 120],
  });

  return {
    registry,

    enableProcessMetrics() {
      if (!registry.getSingleMetric('process_start_time_seconds'))
        collectDefaultMetrics({ register: registry });
    },

    registerGauge(name, help, readValue) {
      const gauge: Gauge = new Gauge({
        ...defineMetric(name, help),
        collect: async () => gauge.set(await readValue()),
      });
    },

    recordCallTransition({ id, toolName, kind, state, reason }) {
      if (isOpenState(state)) return;
      calls.inc({ kind, state });
      log.info({ call: id, tool: toolName, state, reason }, 'A call ended');
    },

    recordError: (code) => errors.inc({ code }),

    recordModelRequest(outcome, durationMs, tokenCounts) {
      modelSeconds.observe({ outcome }, durationMs / 1000);
      tokens.inc({ direction: 'input' }, tokenCounts.input);
      tokens.inc({ direction: 'output' }, tokenCounts.output);
      cachedTokens.inc(tokenCounts.cachedInput ?? 0);
    },

    recordFallbackRequest: () => fallbackRequests.inc(),
  };
}
