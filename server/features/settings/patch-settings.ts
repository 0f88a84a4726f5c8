import { isDeepStrictEqual } from 'node:util';
import {
  MODEL_GROUPS,
  Settings,
  findMcpIssuer,
  getModelKeyDestination,
  listMissingIdentitySettings,
} from '../../../protocol/admin/settings.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { findCredentials } from '../../../tool-runtime/credentials/records.ts';
import type { Draft } from '../../catalog/draft.ts';
import { mergePatch } from '../../catalog/merge-patch.ts';
import { getSettingSecretName } from '../../catalog/secrets/setting-secrets.ts';
import { createFieldError, createValidationError, parseInput } from '../../platform/errors.ts';
import { restoreCredentials } from '../../tools/credentials/restore-credentials.ts';

/** Settings are stored unencrypted, so a URL may not gain a credential. One that an earlier release stored is kept. */
function assertNoNewCredentials(before: Settings, after: Settings): void {
  const storedCredentials = findCredentials('settings', before);
  const added = findCredentials('settings', after).find(
    ({ field, value }) =>
      !storedCredentials.some((stored) => stored.field === field && stored.value === value),
  );
  if (added) throw createFieldError(added.field, 'Must not contain a user name, a password or a key');
}

/** Unchanged identity settings are not checked: incomplete ones must not block another change, such as the kill switch. */
function assertCompleteIdentity(before: Settings, after: Settings): void {
  if (isDeepStrictEqual(before.identity, after.identity)) return;
  const issues = listMissingIdentitySettings(after.identity).map((path) => ({
    path,
    message: 'Must be set with a JWKS URL',
  }));
  if (issues.length) throw createValidationError(issues);
}

/** Only a change is checked, since release 0.1.0 could store an enabled surface without an issuer. */
function assertUsableMcpSurface(before: Settings, after: Settings): void {
  const { mcp, identity } = after;
  const lacksIssuer = (settings: Settings) => settings.mcp.enabled && !findMcpIssuer(settings);
  if (
    lacksIssuer(after) &&
    (!lacksIssuer(before) || mcp.authorizationServer !== before.mcp.authorizationServer)
  )
    throw createFieldError(
      'mcp.authorizationServer',
      'MCP clients need the URL of the issuer of their tokens, without a query. Set it here or as identity.issuer',
    );
  if (mcp.audience && mcp.audience === identity.audience)
    throw createFieldError(
      'mcp.audience',
      'Must differ from identity.audience, or the widget’s tokens would be valid at /mcp',
    );
}

/** Merges `patch` into the settings of `draft` and validates them. Deletes a model's stored key if its destination changes. */
export function patchSettings(draft: Draft, patch: JsonObject): void {
  const before = draft.current.settings;
  const merged = mergePatch(before, patch, () => true);
  const after = parseInput(Settings, restoreCredentials('settings', merged, before));
  for (const group of MODEL_GROUPS)
    if (after[group].name?.startsWith('compatible:') && !after[group].url)
      throw createFieldError(`${group}.url`, 'Required with a compatible: model');
  assertNoNewCredentials(before, after);
  assertCompleteIdentity(before, after);
  assertUsableMcpSurface(before, after);
  for (const group of MODEL_GROUPS)
    if (getModelKeyDestination(before[group]) !== getModelKeyDestination(after[group]))
      draft.remove('secrets', getSettingSecretName(`${group}Key`));
  draft.putSettings(after);
}
