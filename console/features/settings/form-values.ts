// Converts between the settings and their form values.
import {
  getModelKeyDestination,
  type ModelGroup,
  type SecretSetting,
  type SettingsPatch,
  type SettingsView,
} from '../../../protocol/admin/settings.ts';
import { isObject } from '../../../protocol/json.ts';
import { splitLines } from '../../ui/format.ts';

type NumberFields<Group extends 'expiry' | 'limits'> = Record<
  `${Group}.${keyof SettingsView[Group] & string}`,
  string
>;

/** Each key is the field's path in the admin API. Drafts store these keys and shapes, so they must not change. */
export interface SettingsFormValues
  extends NumberFields<'expiry'>, NumberFields<'limits'>, Record<SecretSetting, SecretValue> {
  allowedOrigins: string;
  outboundDomains: string;
  webMcp: boolean;
  retentionDays: string;
  'assistant.name': string;
  'assistant.instructions': string;
  'assistant.greeting': string;
  'assistant.suggestions': string;
  'model.name': string;
  'model.url': string;
  'fallbackModel.name': string;
  'fallbackModel.url': string;
  'identity.jwksUrl': string;
  'identity.issuer': string;
  'identity.audience': string;
  'mcp.enabled': boolean;
  'mcp.authorizationServer': string;
  'mcp.audience': string;
}

/** The server never sends a secret. The form holds its `version` instead, so that another owner's change is a conflict. */
type SavedSecret = { version: number; isSet: boolean };
/** `destination` is the provider and origin that a model key was typed for. */
type TypedSecret = { text: string; destination?: string };
export type SecretValue = SavedSecret | TypedSecret;

const getSavedSecret = (
  { secrets, secretVersions }: Pick<SettingsView, 'secrets' | 'secretVersions'>,
  setting: SecretSetting,
): SecretValue => ({ version: secretVersions[setting], isSet: secrets[setting] !== null });

export const toSettingsFormValues = ({
  assistant,
  model,
  fallbackModel,
  identity,
  mcp,
  expiry,
  limits,
  ...rest
}: SettingsView): SettingsFormValues => ({
  allowedOrigins: rest.allowedOrigins.join('\n'),
  outboundDomains: rest.outboundDomains.join('\n'),
  webMcp: rest.webMcp,
  retentionDays: String(rest.retentionDays ?? ''),
  'assistant.name': assistant.name,
  'assistant.instructions': assistant.instructions,
  'assistant.greeting': assistant.greeting,
  'assistant.suggestions': assistant.suggestions.join('\n'),
  'model.name': model.name ?? '',
  'model.url': model.url ?? '',
  'fallbackModel.name': fallbackModel.name ?? '',
  'fallbackModel.url': fallbackModel.url ?? '',
  'identity.jwksUrl': identity.jwksUrl ?? '',
  'identity.issuer': identity.issuer ?? '',
  'identity.audience': identity.audience ?? '',
  'mcp.enabled': mcp.enabled,
  'mcp.authorizationServer': mcp.authorizationServer ?? '',
  'mcp.audience': mcp.audience ?? '',
  ...flattenNumberGroup('expiry', expiry),
  ...flattenNumberGroup('limits', limits),
  modelKey: getSavedSecret(rest, 'modelKey'),
  fallbackModelKey: getSavedSecret(rest, 'fallbackModelKey'),
  identitySecret: getSavedSecret(rest, 'identitySecret'),
  signingSecret: getSavedSecret(rest, 'signingSecret'),
});

const flattenNumberGroup = <Group extends string, Name extends string>(
  group: Group,
  values: Record<Name, number>,
) =>
  Object.fromEntries(
    Object.entries(values).map(([name, value]) => [`${group}.${name}`, String(value)]),
  ) as Record<`${Group}.${Name}`, string>;

export const getKeyDestination = (values: SettingsFormValues, group: ModelGroup): string =>
  getModelKeyDestination({ name: values[`${group}.name`], url: values[`${group}.url`] });

export const STALE_KEY_MESSAGE =
  'The provider or its host changed after you typed the API key. Type it again.';

/** True if another owner changed the provider or the origin after the key of `group` was typed. */
export function isModelKeyStale(values: SettingsFormValues, group: ModelGroup): boolean {
  const key = values[`${group}Key`];
  return 'text' in key && key.destination !== getKeyDestination(values, group);
}

/** Formats the saved value of a conflicting field. */
export function describeValue(value: unknown): string {
  if (!isObject(value)) return String(value);
  return value.isSet ? 'a new secret' : 'not set';
}

function parseFieldValue(field: string, value: SettingsFormValues[keyof SettingsFormValues]) {
  if (typeof value === 'object') return 'text' in value ? value.text : undefined;
  if (typeof value === 'boolean') return value;
  if (/^(allowedOrigins|outboundDomains)$/.test(field))
    return [...new Set(value.split(/[\s,]+/).filter(Boolean))];
  if (field === 'assistant.suggestions') return splitLines(value);
  if (field.startsWith('assistant.')) return value;
  if (!value.trim()) return null;
  return /^(limits|expiry|retentionDays)/.test(field) ? Number(value) : value.trim();
}

/** Converts the `changedFields` of `values` to a nested patch. */
export function toSettingsPatch(
  values: SettingsFormValues,
  changedFields: (keyof SettingsFormValues)[],
): SettingsPatch {
  const patch: Record<string, unknown> = {};
  for (const field of changedFields) {
    const [group = '', name] = field.split('.');
    const value = parseFieldValue(field, values[field]);
    patch[group] = name ? { ...(patch[group] as object), [name]: value } : value;
  }
  return patch as SettingsPatch;
}
