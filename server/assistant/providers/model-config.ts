// Resolves the environment and the settings to the URL and the key of each model.
import type { Settings } from '../../../protocol/admin/settings.ts';
import { getSettingSecret } from '../../catalog/secrets/setting-secrets.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import type { Environment } from '../../platform/environment.ts';
import { getProviderName, getProviderUrl, getSecondaryModel } from '../../platform/model-environment.ts';
import type { Vault } from '../../platform/secrets/vault.ts';
import type { ModelConfig, Provider } from './clients.ts';

export interface ModelConfigDependencies {
  env: Environment;
  vault: Vault;
  /** The guarded `fetch`, used for a URL that was set in the console so that it can't reach a private address. */
  fetch: typeof fetch;
}

/** `modelId` has the form `provider:name`. Without `url`, the provider's own variable or its default applies. */
function createConfig(env: Environment, modelId: string, url?: string, apiKey?: string): ModelConfig {
  const provider = getProviderName(modelId) as Provider;
  const name = modelId.slice(provider.length + 1);
  return { provider, name, apiKey, baseURL: url ?? getProviderUrl(env, provider) };
}

function createConsoleConfig(
  { env, fetch }: ModelConfigDependencies,
  { name, url }: Settings['model'],
  apiKey: string | undefined,
): ModelConfig | undefined {
  if (!name) return undefined;
  if (getProviderName(name) !== 'compatible') return createConfig(env, name, undefined, apiKey);
  return { ...createConfig(env, name, url ?? undefined, apiKey), fetch };
}

export function resolvePrimaryConfig(
  dependencies: ModelConfigDependencies,
  snapshot: Snapshot,
): ModelConfig | undefined {
  const { env } = dependencies;
  const { model } = snapshot.settings;
  const apiKey = getSettingSecret(dependencies, snapshot, 'modelKey');
  if (env.SYNCANIX_MODEL) return createConfig(env, env.SYNCANIX_MODEL, env.SYNCANIX_MODEL_URL, apiKey);
  if (model.name?.startsWith('compatible:') && env.SYNCANIX_MODEL_URL)
    return createConfig(env, model.name, env.SYNCANIX_MODEL_URL, env.SYNCANIX_MODEL_KEY);
  return createConsoleConfig(dependencies, model, apiKey);
}

export function resolveFallbackConfig(
  dependencies: ModelConfigDependencies,
  snapshot: Snapshot,
): ModelConfig | undefined {
  const { env } = dependencies;
  const apiKey = getSettingSecret(dependencies, snapshot, 'fallbackModelKey');
  const model = getSecondaryModel(env, 'SYNCANIX_FALLBACK_MODEL');
  if (model) return createConfig(env, model.id, model.url, apiKey);
  return createConsoleConfig(dependencies, snapshot.settings.fallbackModel, apiKey);
}

export function resolveEmbeddingConfig(env: Environment): ModelConfig | undefined {
  const model = getSecondaryModel(env, 'SYNCANIX_EMBEDDING_MODEL');
  return model && createConfig(env, model.id, model.url, model.key);
}
