import type { ImportedApi } from '../../../protocol/admin/openapi.ts';
import type { SourceSettings } from '../../../protocol/tools/source-settings.ts';
import { findCredentials, maskRecord } from '../../../tool-runtime/credentials/records.ts';
import { getUrlOrigin } from '../../../tool-runtime/credentials/slots.ts';
import { restoreCredentials } from '../../tools/credentials/restore-credentials.ts';

export type SettingsPatch = SourceSettings & Pick<ImportedApi, 'publicValues'>;

export interface SettingsUpdate {
  stored: ImportedApi | undefined;
  /** The request's fields. An omitted one keeps its stored value. */
  patch: SettingsPatch;
  /** Where the import's requests go if it has no `baseUrl`: any URL on that origin. */
  defaultUrl: string;
}

/**
 * Returns `api` with the rule, headers and bound arguments to store. Throws an `ApiError` if a stored credential would
 * go to a new origin without being entered again.
 */
export function applySettingsPatch(
  api: ImportedApi,
  { stored, patch, defaultUrl }: SettingsUpdate,
): ImportedApi {
  const masked = maskRecord('apis', stored);
  const {
    rule = masked?.rule,
    headers = masked?.headers,
    boundArguments = masked?.boundArguments,
    publicValues = masked?.publicValues,
  } = patch;
  const credentialOrigin = getUrlOrigin(api.baseUrl ?? defaultUrl);
  const settings = restoreCredentials(
    'apis',
    { headers, boundArguments, publicValues, credentialOrigin },
    stored,
  );
  const needsOrigin = !api.baseUrl && hasInlineCredential(settings);
  const merged = { ...api, ...settings, rule, credentialOrigin: needsOrigin ? credentialOrigin : undefined };
  // An undefined key would make an unchanged record differ from its stored form.
  return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== undefined)) as ImportedApi;
}

/** Whether the import's `headers` or `boundArguments` hold a credential, with which visitors act as with a connection. */
export function hasInlineCredential(api: SettingsPatch = {}): boolean {
  const { headers, boundArguments, publicValues } = api;
  return findCredentials('apis', { headers, boundArguments, publicValues }).length > 0;
}
