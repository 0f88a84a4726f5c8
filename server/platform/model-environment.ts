// Resolves the environment variables of the models, so that each key is sent only to the host that it was set for.

type SecondaryModelVariable = 'SYNCANIX_FALLBACK_MODEL' | 'SYNCANIX_EMBEDDING_MODEL';
type ModelVariable =
  | `${'SYNCANIX_MODEL' | SecondaryModelVariable}${'' | '_URL' | '_KEY'}`
  | `${'OPENAI' | 'ANTHROPIC'}_${'API_KEY' | 'BASE_URL'}`
  | 'GOOGLE_GENERATIVE_AI_API_KEY';
type ModelVariables = Partial<Record<ModelVariable, string>>;

/** A model that the environment selects. */
export interface EnvironmentModel {
  /** Has the form `provider:name`. */
  id: string;
  /** Undefined for the provider's default URL. */
  url: string | undefined;
  key: string | undefined;
}

export const getProviderName = (modelId: string | null | undefined): string => modelId?.split(':')[0] ?? '';

/** The URL that the provider's own variable sets, such as `OPENAI_BASE_URL`. */
export function getProviderUrl(env: ModelVariables, provider: string): string | undefined {
  return { openai: env.OPENAI_BASE_URL, anthropic: env.ANTHROPIC_BASE_URL }[provider];
}

/** The key of the primary model, if that is of `provider`. */
export function getProviderKey(env: ModelVariables, provider: string): string | undefined {
  return {
    openai: env.OPENAI_API_KEY,
    anthropic: env.ANTHROPIC_API_KEY,
    google: env.GOOGLE_GENERATIVE_AI_API_KEY,
    // SYNCANIX_MODEL_KEY is for SYNCANIX_MODEL_URL only, and must not be sent to a URL that was set in the console.
    compatible: env.SYNCANIX_MODEL_URL && env.SYNCANIX_MODEL_KEY,
  }[provider];
}

/** `SYNCANIX_MODEL_URL`, if it is where the key of `provider` is sent. */
export function getGatewayUrl(env: ModelVariables, provider: string): string | undefined {
  return provider === (getProviderName(env.SYNCANIX_MODEL) || 'compatible')
    ? env.SYNCANIX_MODEL_URL
    : undefined;
}

/**
 * Resolves `variable` with its `_URL` and `_KEY` variables. If neither of those is set, the model uses its provider's
 * key, at the URL that the primary model sends that key to.
 */
export function getSecondaryModel(
  env: ModelVariables,
  variable: SecondaryModelVariable,
): EnvironmentModel | undefined {
  const id = env[variable];
  if (!id) return undefined;
  const provider = getProviderName(id);
  const url = env[`${variable}_URL`];
  const key = env[`${variable}_KEY`];
  if (url || key) return { id, url, key };
  return { id, url: getGatewayUrl(env, provider), key: getProviderKey(env, provider) };
}
