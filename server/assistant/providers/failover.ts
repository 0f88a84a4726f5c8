// Decides when the fallback model takes over, and tells the owner.
import { joinTextParts } from '../../conversations/entries.ts';
import type { Background } from '../../platform/background/background.ts';
import type { Store } from '../../platform/database/store.ts';
import type { Requester } from '../../platform/limits/requesters.ts';
import type { Logger } from '../../platform/logger.ts';
import type { Metrics } from '../../platform/metrics.ts';
import { raiseAlert } from '../../platform/outbox/alerts.ts';
import { classifyFailure, describeModelFailure, getRetryAfterMs, isServiceWideFailure } from './failures.ts';
import type { ModelPair, SelectedModel } from './models.ts';
import type { ModelReply } from './reply-builder.ts';

export interface FailoverDependencies {
  store: Store;
  background: Background;
  log: Logger;
  metrics: Metrics;
}

/** One model request, as failover sees it. */
export interface FailoverAttempt {
  /** Whether another model can take over from this one. */
  hasFallback: boolean;
  /** Records the outcome of a request that was not stopped. Returns whether to repeat its step on the fallback model. */
  recordReply(reply: ModelReply): boolean;
}

const isOutage = ({ error }: ModelReply): boolean => !!error && classifyFailure(error) === 'unavailable';

function reportOutage(
  { store, background, log }: FailoverDependencies,
  { primary, fallback, breaker }: ModelPair,
  error: unknown,
): void {
  const failure = describeModelFailure(error);
  log.warn({ model: primary.id, fallback: fallback.id, failure }, 'The fallback model takes over');
  const time = new Date().toISOString().slice(11, 16);
  const scope = breaker.isOpenForAll ? 'Requests' : 'That visitor’s requests';
  const message = `At ${time} UTC, ${primary.id} failed. ${failure} ${scope} go to ${fallback.id} until the first model answers again.`;
  void background.run('alert', () => store.transact((tx) => raiseAlert(tx, 'model_fallback', message)));
}

/** Call it when the request to `model` starts. */
export function startFailoverAttempt(
  dependencies: FailoverDependencies,
  model: SelectedModel,
  requester: Requester,
): FailoverAttempt {
  const { pair } = model;
  if (!pair) return { hasFallback: false, recordReply: () => false };
  const { breaker } = pair;

  if (model.isFallback) {
    dependencies.metrics.recordFallbackRequest();
    return {
      hasFallback: false,
      recordReply(reply) {
        // A broken fallback must not prolong a short outage, so the next request tries the primary model again.
        if (isOutage(reply)) breaker.closeFor(requester);
        return false;
      },
    };
  }

  const isProbe = breaker.recordStart();
  return {
    hasFallback: true,
    recordReply(reply) {
      if (!isOutage(reply)) {
        breaker.recordSuccess(isProbe);
        return false;
      }
      const { error } = reply;
      const outage = {
        requester,
        isServiceWide: isServiceWideFailure(error),
        retryAfterMs: getRetryAfterMs(error),
      };
      if (breaker.recordOutage(outage, isProbe)) reportOutage(dependencies, pair, error);
      // The visitor has seen the text so far, and a second reply would repeat it.
      return !joinTextParts(reply.parts).trim();
    },
  };
}
