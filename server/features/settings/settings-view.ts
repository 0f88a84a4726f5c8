// The settings as the admin API reads and writes them: with a version, derived fields and write-only secrets.
import {
  SECRET_SETTINGS,
  type SecretSetting,
  SecretSettings,
  Settings,
  SettingsView,
} from '../../../protocol/admin/settings.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { maskRecord } from '../../../tool-runtime/credentials/records.ts';
import type { Draft } from '../../catalog/draft.ts';
import { expectCombinedVersion, getCombinedVersion } from '../../catalog/record-versions.ts';
import {
  getEnvironmentSecret,
  getSettingSecretName,
  getStoredSecret,
  putSettingSecret,
} from '../../catalog/secrets/setting-secrets.ts';
import { SETTINGS, type Snapshot, getRecordVersion } from '../../catalog/snapshot.ts';
import type { Environment } from '../../platform/environment.ts';
import { parseInput } from '../../platform/errors.ts';
import type { Vault } from '../../platform/secrets/vault.ts';
import { patchSettings } from './patch-settings.ts';

export interface SettingsViewDependencies {
  env: Environment;
  vault: Vault;
  publicUrl: string;
}

const SETTINGS_RECORD = { ...SETTINGS, secretNames: SECRET_SETTINGS.map(getSettingSecretName) };

function mapSecretSettings<Value>(getValue: (setting: SecretSetting) => Value): Record<SecretSetting, Value> {
  const entries = SECRET_SETTINGS.map((setting) => [setting, getValue(setting)]);
  return Object.fromEntries(entries) as Record<SecretSetting, Value>;
}

const isDerivedField = (key: string) =>
  Object.hasOwn(SettingsView.shape, key) && !Object.hasOwn(Settings.shape, key);
const isSecretField = (key: string) => Object.hasOwn(SecretSettings.shape, key);

/** Reports where each secret comes from, never its value. */
export function toSettingsView(
  { env, vault, publicUrl }: SettingsViewDependencies,
  snapshot: Snapshot,
): SettingsView {
  return {
    ...maskRecord('settings', snapshot.settings),
    version: getCombinedVersion(snapshot, SETTINGS_RECORD),
    secrets: mapSecretSettings((setting) => {
      if (getEnvironmentSecret(env, snapshot, setting)) return 'environment';
      return getStoredSecret({ env, vault }, snapshot, setting) ? 'stored' : null;
    }),
    secretVersions: mapSecretSettings((setting) =>
      getRecordVersion(snapshot, 'secrets', getSettingSecretName(setting)),
    ),
    environmentModel: env.SYNCANIX_MODEL ?? null,
    environmentFallbackModel: env.SYNCANIX_FALLBACK_MODEL ?? null,
    publicUrl,
  };
}

/** Applies a request `body` to `draft`. Derived fields are ignored, so that a client can send an edited view back. */
export function applySettingsRequest(
  { env, vault }: SettingsViewDependencies,
  draft: Draft,
  body: JsonObject,
): void {
  expectCombinedVersion(draft.current, SETTINGS_RECORD, body.version);
  const patch = Object.entries(body).filter(([key]) => !isDerivedField(key) && !isSecretField(key));
  patchSettings(draft, Object.fromEntries(patch));

  const secrets = parseInput(SecretSettings, body);
  for (const setting of SECRET_SETTINGS) {
    const secret = secrets[setting];
    if (secret !== undefined) putSettingSecret({ env, vault }, draft, setting, secret);
  }
}
