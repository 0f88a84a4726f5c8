import { expect, test } from 'vitest';
import {
  getKeyDestination,
  isModelKeyStale,
  toSettingsPatch,
  type SettingsFormValues,
} from '../../../../../console/features/settings/form-values.ts';

test('a patch nests the changed fields, and converts each to its API type', () => {
  const changes = {
    allowedOrigins: 'https://a.example.com, https://a.example.com\nhttps://b.example.com',
    'assistant.greeting': '',
    'assistant.suggestions': 'One\n\n Two ',
    'limits.tokensPerDay': '5000',
    retentionDays: ' ',
    signingSecret: { text: 'sixteen-characters' },
  };
  const values = { ...changes, webMcp: true } as SettingsFormValues;
  expect(toSettingsPatch(values, Object.keys(changes) as (keyof typeof changes)[])).toEqual({
    allowedOrigins: ['https://a.example.com', 'https://b.example.com'],
    assistant: { greeting: '', suggestions: ['One', 'Two'] },
    limits: { tokensPerDay: 5000 },
    retentionDays: null,
    signingSecret: 'sixteen-characters',
  });
});

test.each(['model', 'fallbackModel'] as const)(
  'a typed key of %s becomes stale when the origin changes, but not when the path does',
  (group) => {
    const urlField = `${group}.url`;
    const model = {
      [`${group}.name`]: 'compatible:mock',
      [urlField]: 'https://a.example.com/v1',
    } as unknown as SettingsFormValues;
    const values = {
      ...model,
      [`${group}Key`]: { text: 'key', destination: getKeyDestination(model, group) },
    };
    expect(isModelKeyStale({ ...values, [urlField]: 'https://a.example.com/v2' }, group)).toBe(false);
    expect(isModelKeyStale({ ...values, [urlField]: 'https://b.example.com/v1' }, group)).toBe(true);
  },
);
