import { isDeepStrictEqual } from 'node:util';
import type { EmbeddingModelV4 } from '@ai-sdk/provider';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { computeHexDigest } from '../../platform/digest.ts';
import type { Requester } from '../../platform/limits/requesters.ts';
import { CircuitBreaker } from './circuit-breaker.ts';
import { createEmbeddingClient, createModelClient, type ModelClient, type ModelConfig } from './clients.ts';
import {
  resolveEmbeddingConfig,
  resolveFallbackConfig,
  resolvePrimaryConfig,
  type ModelConfigDependencies,
} from './model-config.ts';

export interface Model<Client = ModelClient> {
  /** Has the form `provider:name`. */
  id: string;
  /** A digest of `id` and the URL, since two services can have a model of the same name. */
  fingerprint: string;
  config: ModelConfig;
  /** Loads the provider's package on first use. */
  getClient(): Promise<Client>;
}

export type EmbeddingModel = Model<EmbeddingModelV4>;

export interface ModelPair {
  primary: Model;
  fallback: Model;
  /** Open while `primary` is unavailable. */
  breaker: CircuitBreaker;
}

export interface SelectedModel extends Model {
  /** Undefined if there is no fallback model. */
  pair?: ModelPair;
  isFallback?: boolean;
}

export interface ModelRegistry {
  /** Returns the primary model, which the environment or else the settings select, or undefined for command mode. */
  getActiveModel(snapshot: Snapshot): Model | undefined;
  /** Returns undefined if none is set, or if there is no primary model. */
  getFallbackModel(snapshot: Snapshot): Model | undefined;
  /** Returns the model for the next step of `requester`: the fallback while the primary model is unavailable. */
  selectModel(snapshot: Snapshot, requester: Requester): SelectedModel | undefined;
  /** Returns the model that `SYNCANIX_EMBEDDING_MODEL` names, if any. */
  getEmbeddingModel(): EmbeddingModel | undefined;
}

function createModel<Client>(
  config: ModelConfig | undefined,
  createClient: (config: ModelConfig) => Promise<Client>,
): Model<Client> | undefined {
  if (!config) return undefined;
  const id = `${config.provider}:${config.name}`;
  let client: Promise<Client> | undefined;
  return {
    id,
    fingerprint: computeHexDigest(`${id} ${config.baseURL ?? ''}`, 12),
    config,
    getClient() {
      client ??= createClient(config);
      return client;
    },
  };
}

export function createModelRegistry(dependencies: ModelConfigDependencies): ModelRegistry {
  const embeddingModel = createModel(resolveEmbeddingConfig(dependencies.env), createEmbeddingClient);
  const modelsBySnapshot = new WeakMap<Snapshot, Partial<ModelPair>>();
  let latestModels: Partial<ModelPair> = {};

  /** A catalog change that leaves the models as they are keeps their clients' state and the cool-down. */
  function getModels(snapshot: Snapshot): Partial<ModelPair> {
    return modelsBySnapshot.getOrInsertComputed(snapshot, () => {
      const primary = resolvePrimaryConfig(dependencies, snapshot);
      const fallback = primary && resolveFallbackConfig(dependencies, snapshot);
      if (
        !isDeepStrictEqual([primary, fallback], [latestModels.primary?.config, latestModels.fallback?.config])
      )
        latestModels = {
          primary: createModel(primary, createModelClient),
          fallback: createModel(fallback, createModelClient),
          breaker: new CircuitBreaker(),
        };
      return latestModels;
    });
  }

  return {
    getActiveModel: (snapshot) => getModels(snapshot).primary,
    getFallbackModel: (snapshot) => getModels(snapshot).fallback,
    selectModel(snapshot, requester) {
      const { primary, fallback, breaker } = getModels(snapshot);
      if (!primary || !fallback || !breaker) return primary;
      const isFallback = breaker.isOpenFor(requester);
      return { ...(isFallback ? fallback : primary), pair: { primary, fallback, breaker }, isFallback };
    },
    getEmbeddingModel: () => embeddingModel,
  };
}
