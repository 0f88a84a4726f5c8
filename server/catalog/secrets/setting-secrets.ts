import {
  findModelGroup,
  getModelKeyDestination,
  type ModelGroup,
  type SecretSetting,
} from '../../../protocol/admin/settings.ts';
import type { Draft } from '../draft.ts';
import type { Snapshot } from '../snapshot.ts';
import type { Environment } from '../../platform/environment.ts';
import {
  getGatewayUrl,
  getProviderKey,
  getProviderName,
  getSecondaryModel,
} from '../../platform/model-environment.ts';
import type { Vault } from '../../platform/secrets/vault.ts';

export const getSettingSecretName = (setting: SecretSetting): string => `settings/${setting}`;

function getEnvironmentFallbackKey(env: Environment, { settings }: Snapshot): string | undefined {
  if (env.SYNCANIX_FALLBACK_MODEL) return getSecondaryModel(env, 'SYNCANIX_FALLBACK_MODEL')?.key;
  // A fallback from the console is not reached through SYNCANIX_MODEL_URL, and so gets no key that was set for it.
  const provider = getProviderName(settings.fallbackModel.name);
  return provider === 'compatible' || getGatewayUrl(env, provider)
    ? undefined
    : getProviderKey(env, provider);
}

/** Returns the secret that an environment variable supplies for `setting`, if any. */
export function getEnvironmentSecret(
  env: Environment,
  snapshot: Snapshot,
  setting: SecretSetting,
): string | undefined {
  if (setting === 'identitySecret') return env.SYNCANIX_IDENTITY_SECRET;
  if (setting === 'signingSecret') return env.SYNCANIX_SIGNING_SECRET;
  if (setting === 'fallbackModelKey') return getEnvironmentFallbackKey(env, snapshot);
  return getProviderKey(
    env,
    getProviderName(env.SYNCANIX_MODEL ?? snapshot.settings.model.name) || 'compatible',
  );
}

interface SecretDependencies {
  env: Environment;
  vault: Vault;
}

/**
 * Records which model of the environment the stored key was entered for, since the variables can change between
 * starts. Without this entry, the key belongs to the model in the settings.
 */
const getDestinationSecretName = (group: ModelGroup): string => `settings/${group}KeyDestination`;

function getEnvironmentDestination(env: Environment, group: ModelGroup): string | undefined {
  const model =
    group === 'model'
      ? { id: env.SYNCANIX_MODEL, url: env.SYNCANIX_MODEL_URL }
      : getSecondaryModel(env, 'SYNCANIX_FALLBACK_MODEL');
  return model?.id && getModelKeyDestination({ name: model.id, url: model.url ?? null });
}

function isKeyForCurrentModel(
  { env, vault }: SecretDependencies,
  snapshot: Snapshot,
  group: ModelGroup,
): boolean {
  const secretName = getDestinationSecretName(group);
  const sealedDestination = snapshot.secrets.get(secretName);
  const environmentDestination = getEnvironmentDestination(env, group);
  // Release 0.1.0 recorded no destination. A key with no model in the settings was entered for the environment's.
  if (!sealedDestination)
    return !environmentDestination || (group === 'model' && !snapshot.settings.model.name);
  const destination = environmentDestination ?? getModelKeyDestination(snapshot.settings[group]);
  return vault.unseal(secretName, sealedDestination) === destination;
}

/** Returns the secret that was saved in the console. A model key that was entered for another provider or origin counts as unset. */
export function getStoredSecret(
  dependencies: SecretDependencies,
  snapshot: Snapshot,
  setting: SecretSetting,
): string | undefined {
  const group = findModelGroup(setting);
  if (group && !isKeyForCurrentModel(dependencies, snapshot, group)) return undefined;
  const sealed = snapshot.secrets.get(getSettingSecretName(setting));
  return sealed && dependencies.vault.unseal(getSettingSecretName(setting), sealed);
}

/** Stores `secret`, or removes the stored one if it is null. */
export function putSettingSecret(
  { env, vault }: SecretDependencies,
  draft: Draft,
  setting: SecretSetting,
  secret: string | null,
): void {
  function putSealed(name: string, value?: string | null): void {
    if (value) draft.put('secrets', name, vault.seal(name, value));
    else draft.remove('secrets', name);
  }
  putSealed(getSettingSecretName(setting), secret);
  const group = findModelGroup(setting);
  if (group) putSealed(getDestinationSecretName(group), secret && getEnvironmentDestination(env, group));
}

/** Returns the effective secret. An environment variable takes precedence over a stored value. */
export function getSettingSecret(
  dependencies: SecretDependencies,
  snapshot: Snapshot,
  setting: SecretSetting,
): string | undefined {
  return (
    getEnvironmentSecret(dependencies.env, snapshot, setting) ??
    getStoredSecret(dependencies, snapshot, setting)
  );
}
